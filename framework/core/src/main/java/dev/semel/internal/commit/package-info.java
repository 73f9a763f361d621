/**
 * The commit protocol, as a state machine with no threads, clocks or clients. Start at {@link
 * dev.semel.internal.commit.CommitMachine}. Every route to a commit, whether a cut, a rebalance or
 * a stop asks for it, leads through there.
 */
@NullMarked
package dev.semel.internal.commit;

import org.jspecify.annotations.NullMarked;
