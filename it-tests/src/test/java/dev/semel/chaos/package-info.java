/**
 * The chaos suite: real workers on three real brokers, under faults. Start at {@link
 * dev.semel.chaos.ChaosTest}. Each scenario asserts that its fault struck where it was aimed, and
 * then that every input took effect once. docs/chaos.md is the manual.
 */
package dev.semel.chaos;
