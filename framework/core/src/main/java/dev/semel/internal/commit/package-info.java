/**
 * The commit protocol, as a state machine with no threads, clocks or clients. Start at {@link
 * dev.semel.internal.commit.CommitMachine}. Every route to a commit leads through there, whether a
 * cut, a rebalance or a stop asks for it.
 *
 * <p>Thread: commit. Stamps and parts are immutable, and pass between threads.
 */
@NullMarked
package dev.semel.internal.commit;

import org.jspecify.annotations.NullMarked;
