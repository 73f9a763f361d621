/**
 * A model of the database that sinks write to. Start at {@link
 * dev.semel.internal.sim.database.ModelDatabase}.
 */
@NullMarked
package dev.semel.internal.sim.database;

import org.jspecify.annotations.NullMarked;
