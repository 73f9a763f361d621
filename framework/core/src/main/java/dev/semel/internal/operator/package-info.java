/**
 * The running form of a pipeline's steps, one set for each task. Start at {@link
 * dev.semel.internal.operator.Operator}. Operators hold no locks and own no threads, and know
 * nothing of commits.
 */
@NullMarked
package dev.semel.internal.operator;

import org.jspecify.annotations.NullMarked;
