/** Instances that join, leave, stop and die: rebalances, fencing, standbys and signals. */
package dev.semel.it.group;
