/**
 * The counts and conditions that an instance's loops report. Start at {@link
 * dev.semel.internal.metrics.InstanceMetrics}.
 *
 * <p>Thread: any. The loops write once for a commit, and watchers read.
 */
@NullMarked
package dev.semel.internal.metrics;

import org.jspecify.annotations.NullMarked;
