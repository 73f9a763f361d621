package dev.semel.chaos.workload;

import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/** A pipeline, the input for it, and the checker of its results. */
public interface Workload extends AutoCloseable {
  /** Returns the pipeline's name. The names of all its topics start with it and a dash. */
  String name();

  /** Returns the topics that its group reads. */
  List<String> inputs();

  /** Returns the classes of the topology jar, the provider first. */
  List<Class<?>> topology();

  /** Returns the system properties that the provider reads. */
  Map<String, String> properties();

  /** Feeds input in the background, among it transactions that abort. */
  void startFlow();

  void stopFlow();

  /** Feeds a little input to every partition. */
  void nudge();

  /** Returns the offsets that the group has reached once all input so far is processed. */
  Map<TopicPartition, Long> fed();

  /** Compares what Kafka holds with what the input should give. The flow must be stopped. */
  Report check();

  @Override
  void close();
}
