/**
 * From the steps that an author described to the stages that workers run. Start at {@link
 * dev.semel.internal.plan.Graph}. A pipeline that could not keep the guarantee is refused here,
 * before it touches Kafka.
 */
@NullMarked
package dev.semel.internal.plan;

import org.jspecify.annotations.NullMarked;
