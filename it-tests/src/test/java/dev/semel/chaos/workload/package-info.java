/**
 * What the rig needs of any {@link dev.semel.chaos.workload.Workload}, and the words in which a
 * checker reports. No class of Semel is used here.
 */
package dev.semel.chaos.workload;
