/**
 * Starts an instance together with all that watches it. Start at {@link
 * dev.semel.internal.startup.StartedInstance}.
 *
 * <p>Thread: the caller's.
 */
@NullMarked
package dev.semel.internal.startup;

import org.jspecify.annotations.NullMarked;
