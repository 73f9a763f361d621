/** Simulated time, threads and processes. Start at {@link dev.semel.internal.sim.world.World}. */
@NullMarked
package dev.semel.internal.sim.world;

import org.jspecify.annotations.NullMarked;
