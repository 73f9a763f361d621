/**
 * Three brokers, forked or in containers, and what plain clients see of them. Start at {@link
 * dev.semel.chaos.cluster.Cluster}. Nothing here knows a workload.
 */
package dev.semel.chaos.cluster;
