/**
 * What runs inside an engine's process. Start at {@link dev.semel.bench.engine.EngineMain}. {@link
 * dev.semel.bench.engine.Tuning} has the settings that all engines get alike.
 */
@NullMarked
package dev.semel.bench.engine;

import org.jspecify.annotations.NullMarked;
