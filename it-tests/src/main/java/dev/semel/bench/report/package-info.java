/**
 * Turns the figures of runs into a table, a JSON file and a chart. Start at {@link
 * dev.semel.bench.report.Report}.
 */
@NullMarked
package dev.semel.bench.report;

import org.jspecify.annotations.NullMarked;
