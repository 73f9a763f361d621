package dev.semel.it.group;

import dev.semel.it.Gate;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.management.AttributeNotFoundException;
import javax.management.InstanceNotFoundException;
import javax.management.JMException;
import javax.management.ObjectName;
import org.apache.kafka.common.metrics.KafkaMetric;
import org.apache.kafka.common.metrics.MetricsReporter;

/** Sees the readers of changelogs from outside, through the metrics of Kafka's client. */
final class StandbyConsumers {
  private StandbyConsumers() {}

  /**
   * Returns the offset that each standby has read up to, by changelog, of a log that starts at 0.
   */
  static List<Map.Entry<Integer, Long>> positions(String pipeline) throws JMException {
    var server = ManagementFactory.getPlatformMBeanServer();
    List<Map.Entry<Integer, Long>> positions = new ArrayList<>();
    for (ObjectName bean :
        server.queryNames(
            new ObjectName("kafka.consumer:type=consumer-fetch-manager-metrics,partition=*,*"),
            null)) {
      String client = bean.getKeyProperty("client-id");
      if (client.contains(pipeline + ":") && client.contains("-standby")) {
        try {
          double lead = (Double) server.getAttribute(bean, "records-lead");
          positions.add(Map.entry(Integer.valueOf(bean.getKeyProperty("partition")), (long) lead));
        } catch (InstanceNotFoundException | AttributeNotFoundException e) {
          // The standby is just taking the partition, or giving it up.
        }
      }
    }
    return positions;
  }

  /** Returns how many changelog records the running workers of a pipeline have had to read. */
  static double recordsRestored(String pipeline) throws JMException {
    var server = ManagementFactory.getPlatformMBeanServer();
    double records = 0;
    for (ObjectName bean :
        server.queryNames(
            new ObjectName("kafka.consumer:type=consumer-fetch-manager-metrics,client-id=*"),
            null)) {
      String client = bean.getKeyProperty("client-id");
      if (client.contains(pipeline + ":") && client.contains("-restore")) {
        records += (Double) server.getAttribute(bean, "records-consumed-total");
      }
    }
    return records;
  }

  /** Holds a standby consumer at the test's gate as it is created. */
  public static final class Holding implements MetricsReporter {
    @Override
    public void configure(Map<String, ?> settings) {
      if (String.valueOf(settings.get("client.id")).endsWith("-standby")) {
        ((Gate) settings.get("gate")).pass();
      }
    }

    @Override
    public void init(List<KafkaMetric> metrics) {}

    @Override
    public void metricChange(KafkaMetric metric) {}

    @Override
    public void metricRemoval(KafkaMetric metric) {}

    @Override
    public void close() {}
  }
}
