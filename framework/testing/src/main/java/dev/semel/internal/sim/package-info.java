/**
 * Runs the production runtime on one thread, from a seed, over a model of Kafka and of disks. Start
 * at {@link dev.semel.internal.sim.Simulator}. All chance comes from the {@link
 * dev.semel.internal.sim.world.World}, so a seed always gives the same run.
 */
@NullMarked
package dev.semel.internal.sim;

import org.jspecify.annotations.NullMarked;
