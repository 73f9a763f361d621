package dev.semel.internal.settings;

import java.util.Map;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.config.ConfigDef;

/** The kinds of Kafka client that settings pass through to. */
public enum Client {
  CONSUMER("consumer.", ConsumerConfig.configDef()),
  PRODUCER("producer.", ProducerConfig.configDef()),
  ADMIN("admin.", AdminClientConfig.configDef());

  /** Aims a setting at this kind of client alone. */
  final String prefix;

  @SuppressWarnings("ImmutableEnumChecker") // An unmodifiable copy.
  final Map<String, ConfigDef.ConfigKey> keys;

  Client(String prefix, ConfigDef definition) {
    this.prefix = prefix;
    this.keys = Map.copyOf(definition.configKeys());
  }
}
