/**
 * What an operator asks of a pipeline, or does to it, from outside and without its code. Start at
 * {@link dev.semel.internal.admin.Connection}.
 *
 * <p>Thread: the caller's, which is a command's or an HTTP thread. Calls block.
 */
@NullMarked
package dev.semel.internal.admin;

import org.jspecify.annotations.NullMarked;
