package dev.semel.internal.plan;

import java.util.List;

/**
 * A table that a flow is joined to, and waits for.
 *
 * @param flow the shuffle that brings the flow to the join
 * @param rows the one that brings the table
 * @param upstream the inputs of earlier stages that feed the table, each before those that it feeds
 */
public record AwaitedTable(String flow, String rows, List<String> upstream) {}
