/**
 * Gives a stopped pipeline's stage another number of tasks. Start at {@link
 * dev.semel.internal.rescale.Rescale}. Nothing that the pipeline has is touched before the switch,
 * and all that follows the switch can be done again, by any number of commands at once.
 *
 * <p>Thread: the command's.
 */
@NullMarked
package dev.semel.internal.rescale;

import org.jspecify.annotations.NullMarked;
