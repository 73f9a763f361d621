/**
 * Random pipelines with random input, run in the simulator and compared with a plain interpreter.
 * Their code throws now and then, and their calls are slow; neither may change a result.
 *
 * <p>Start at {@code Step}, which each kind of step implements. {@code Generator} makes a {@code
 * Case} of a seed, {@code Interpreter} says what it must commit, {@code Trial} runs it, and {@code
 * Shrinker} makes one that differs small enough to read.
 *
 * <p>Only a result that is a function of the input can be compared. So each {@code Item} carries
 * what is promised of its order, and a step that would need more throws {@code Unfit}.
 */
package dev.semel.generator;
