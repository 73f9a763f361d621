/**
 * One pipeline under test: its worker processes, their disks, and the faults that strike them.
 * Start at {@link dev.semel.chaos.rig.Rig}. It works with any workload.
 */
package dev.semel.chaos.rig;
