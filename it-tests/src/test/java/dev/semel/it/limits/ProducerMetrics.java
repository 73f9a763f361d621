package dev.semel.it.limits;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.kafka.common.metrics.KafkaMetric;
import org.apache.kafka.common.metrics.MetricsReporter;

/** A plug-in that keeps the metrics of workers' producers beyond their close. */
public final class ProducerMetrics implements MetricsReporter {
  static final String SETTING = "producer.metric.reporters";

  private static final List<ProducerMetrics> ALL = new CopyOnWriteArrayList<>();

  private final Map<String, KafkaMetric> metrics = new ConcurrentHashMap<>();
  private String transactionalId = "";

  /** Returns those of a pipeline, oldest first. */
  static List<ProducerMetrics> of(String pipeline) {
    return ALL.stream().filter(one -> one.transactionalId.startsWith(pipeline + ":")).toList();
  }

  double get(String name) {
    return (Double) metrics.get(name).metricValue();
  }

  @Override
  public void configure(Map<String, ?> config) {
    transactionalId = String.valueOf(config.get("transactional.id"));
    ALL.add(this);
  }

  @Override
  public void init(List<KafkaMetric> first) {
    first.forEach(this::metricChange);
  }

  @Override
  public void metricChange(KafkaMetric metric) {
    if (metric.metricName().group().equals("producer-metrics")) {
      metrics.put(metric.metricName().name(), metric);
    }
  }

  @Override
  public void metricRemoval(KafkaMetric metric) {}

  @Override
  public void close() {}
}
