/**
 * Child processes and bounded waits. A {@link dev.semel.chaos.process.Child} never outlives the
 * test's JVM.
 */
package dev.semel.chaos.process;
