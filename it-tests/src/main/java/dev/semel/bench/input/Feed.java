package dev.semel.bench.input;

import java.util.List;
import java.util.function.IntFunction;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * The records of a job's input, which can be made again at will.
 *
 * @param identity equal for feeds with the same records, which then are written only once
 */
public record Feed(
    Object identity,
    List<String> topics,
    int records,
    IntFunction<ProducerRecord<String, String>> record) {}
