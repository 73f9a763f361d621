/**
 * The contract of a step, and the services that its task gives it: timers, pending records and late
 * records. Start at {@link dev.semel.internal.operator.Operator}. Operators hold no locks, own no
 * threads, and know nothing of commits.
 *
 * <p>Thread: processing.
 */
@NullMarked
package dev.semel.internal.operator;

import org.jspecify.annotations.NullMarked;
