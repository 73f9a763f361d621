/**
 * Shows an instance's metrics to Micrometer, and is its only user. Start at {@link
 * dev.semel.internal.micrometer.InstanceMeters}. A meter is read when a registry asks, so it costs
 * the workers nothing.
 *
 * <p>Thread: the registry's, and one that samples.
 */
@NullMarked
package dev.semel.internal.micrometer;

import org.jspecify.annotations.NullMarked;
