/**
 * Steps that call other systems. Start at {@link dev.semel.internal.async.CallStep}. Their records
 * wait among the task's pending records.
 *
 * <p>Thread: processing. Other threads only report that a call has ended.
 */
@NullMarked
package dev.semel.internal.async;

import org.jspecify.annotations.NullMarked;
