/**
 * Exactly-once pipelines from Kafka topics to Kafka topics. Describe one with {@link
 * dev.semel.Pipeline}, and run it with {@link dev.semel.Semel}. Whatever fails, committed output
 * and state are those of some run in which nothing failed.
 */
@NullMarked
package dev.semel;

import org.jspecify.annotations.NullMarked;
