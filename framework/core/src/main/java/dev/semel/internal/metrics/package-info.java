/**
 * What an instance reports to Micrometer's global registry, and the only user of Micrometer. Start
 * at {@link dev.semel.internal.metrics.InstanceMeters}. A meter is read when a registry asks, so it
 * costs the workers nothing.
 */
@NullMarked
package dev.semel.internal.metrics;

import org.jspecify.annotations.NullMarked;
