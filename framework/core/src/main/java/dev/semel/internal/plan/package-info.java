/**
 * From the steps that an author described to the stages that workers run. Start at {@link
 * dev.semel.internal.plan.Graph}. A pipeline that could not keep the guarantee is refused here,
 * before it touches Kafka.
 *
 * <p>Thread: the author's builds a plan, which is then immutable. A task's {@link
 * dev.semel.internal.plan.Chain} belongs to the processing thread.
 */
@NullMarked
package dev.semel.internal.plan;

import org.jspecify.annotations.NullMarked;
