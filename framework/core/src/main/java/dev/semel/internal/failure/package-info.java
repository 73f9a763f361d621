/**
 * What authors have chosen to do about failures, and the format of a dead letter. Start at {@link
 * dev.semel.internal.failure.Policies}. Nothing here acts; the task does.
 *
 * <p>Thread: any, since all is immutable.
 */
@NullMarked
package dev.semel.internal.failure;

import org.jspecify.annotations.NullMarked;
