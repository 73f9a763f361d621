/**
 * Tells when a table has taken in all that its topics held at some moment, so that a flow which is
 * joined to it finds those rows. Start at {@link dev.semel.internal.catchup.TableGate}.
 *
 * <p>Thread: processing.
 */
@NullMarked
package dev.semel.internal.catchup;

import org.jspecify.annotations.NullMarked;
