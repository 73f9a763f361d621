/**
 * One running copy of a pipeline: its wiring, its start and stop, and the loops that its workers
 * share. Start at {@link dev.semel.internal.instance.Instance}. The simulator runs the same {@link
 * dev.semel.internal.instance.InstanceLoops} on a model of Kafka.
 *
 * <p>Thread: each loop has its own. The caller's starts the instance, and a supervisor stops it.
 */
@NullMarked
package dev.semel.internal.instance;

import org.jspecify.annotations.NullMarked;
