package dev.semel.internal.control;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.semel.SemelException;
import dev.semel.internal.kafka.ControlLog;
import dev.semel.internal.model.Changes;
import dev.semel.internal.model.Formats;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The records of a pipeline's control topic, as of the last {@link #refresh}. Thread-safe.
 *
 * <p>Instances agree through the log's order. One that wants a subject settled writes a claim,
 * under the key SUBJECT#NONCE, and reads the topic to its end; the first claim holds for all. The
 * nonce keeps compaction from replacing that claim with a later one. A flag is a fact that needs no
 * agreement, and has a plain key. Values are JSON objects with the field {@code format}.
 */
final class ControlTopic {
  private static final ObjectMapper JSON =
      new ObjectMapper().disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

  /** The layout of a value, which has never changed. */
  private static final int VALUE_FORMAT = 1;

  /** The version of all that a pipeline stores, which the flag of this name has as its format. */
  private static final int FORMAT = 2;

  private static final String FORMAT_FLAG = "format";

  /** One instance's proposal for a subject. */
  record Claim(String key, String subject, JsonNode value) {}

  private final String topic;
  private final ControlLog log;
  private final String nonce;

  /** In the order of the log. */
  private final Map<String, Claim> claims = new LinkedHashMap<>();

  /** Not under the lock, so that a commit thread never waits for a refresh. */
  private final Map<String, JsonNode> flags = new ConcurrentHashMap<>();

  private int claimsMade;

  ControlTopic(String topic, ControlLog log, String nonce) {
    this.topic = topic;
    this.log = log;
    this.nonce = nonce;
  }

  static ObjectNode newValue() {
    return JSON.createObjectNode().put("format", VALUE_FORMAT);
  }

  /**
   * Precedes any write in the present layouts. A release that cannot read them stops at its next
   * refresh.
   */
  void requirePresentFormat() {
    if (flag(FORMAT_FLAG).map(flag -> flag.path("format").asInt()).orElse(VALUE_FORMAT) < FORMAT) {
      set(FORMAT_FLAG, newValue().put("format", FORMAT));
    }
  }

  synchronized void refresh() {
    Changes records = log.readNew();
    for (int i = 0; i < records.size(); i++) {
      String key = new String(records.key(i), UTF_8);
      byte[] bytes = records.value(i);
      int mark = key.indexOf('#');
      if (bytes == null) {
        claims.remove(key);
        flags.remove(key);
        continue;
      }
      JsonNode value = parse(topic, bytes);
      if (mark < 0) {
        flags.put(key, value);
      } else {
        claims.putIfAbsent(key, new Claim(key, key.substring(0, mark), value));
      }
    }
  }

  static JsonNode parse(String topic, byte[] bytes) {
    JsonNode value;
    try {
      value = JSON.readTree(bytes);
    } catch (IOException e) {
      value = JSON.missingNode();
    }
    int format = value.path("format").asInt();
    if (format < 1) {
      throw new SemelException(
          "The topic %s holds records that are not Semel's. Give the pipeline another name."
              .formatted(topic));
    }
    Formats.checkKnown("The topic " + topic, format, FORMAT);
    return value;
  }

  /** Returns the claims on all subjects that start with {@code prefix}, oldest first. */
  synchronized List<Claim> claims(String prefix) {
    return claims.values().stream().filter(claim -> claim.subject().startsWith(prefix)).toList();
  }

  /** Returns the first claim on a subject. */
  synchronized Optional<JsonNode> settled(String subject) {
    return claims.values().stream()
        .filter(claim -> claim.subject().equals(subject))
        .findFirst()
        .map(Claim::value);
  }

  /** Writes claims, and reads on until it is known whether they came first. */
  synchronized void claim(Collection<Map.Entry<String, ObjectNode>> bySubject) {
    if (bySubject.isEmpty()) {
      return;
    }
    Changes records = new Changes(bySubject.size());
    bySubject.forEach(
        claim ->
            records.add(
                bytes(claim.getKey() + "#" + nonce + "-" + claimsMade++),
                bytes(claim.getValue().toString())));
    log.append(records);
    refresh();
  }

  /** Deletes claims and flags that no one needs any more, in the background. */
  void deleteLater(List<String> keys) {
    log.appendLater(tombstones(keys), () -> {});
  }

  synchronized void delete(List<String> keys) {
    log.append(tombstones(keys));
    refresh();
  }

  private static Changes tombstones(List<String> keys) {
    Changes records = new Changes(keys.size());
    keys.forEach(key -> records.add(bytes(key), null));
    return records;
  }

  boolean flagged(String key) {
    return flags.containsKey(key);
  }

  Optional<JsonNode> flag(String key) {
    return Optional.ofNullable(flags.get(key));
  }

  /** Returns the keys of the flags that start with {@code prefix}. */
  List<String> flags(String prefix) {
    return flags.keySet().stream().filter(key -> key.startsWith(prefix)).toList();
  }

  /** Sets a flag that has a value, and waits until it is written. */
  void set(String key, ObjectNode value) {
    log.append(record(key, value));
    flags.put(key, value);
  }

  /** Sets flags that have no value, and waits until they are written. */
  synchronized void set(List<String> keys) {
    Changes records = new Changes(keys.size());
    keys.forEach(key -> records.add(bytes(key), bytes(newValue().toString())));
    log.append(records);
    refresh();
  }

  /** As {@link #set}, in the background, for what may be lost. */
  void setLater(String key, ObjectNode value) {
    log.appendLater(record(key, value), () -> {});
    flags.put(key, value);
  }

  private static Changes record(String key, ObjectNode value) {
    Changes record = new Changes(1);
    record.add(bytes(key), bytes(value.toString()));
    return record;
  }

  static JsonNode toJson(Object value) {
    return JSON.valueToTree(value);
  }

  static <T> T fromJson(JsonNode value, Class<T> type) {
    return JSON.convertValue(value, type);
  }

  /** Sets flags in the background. One whose write is lost is written again by the next call. */
  void setLater(List<String> keys) {
    List<String> fresh = new ArrayList<>();
    Changes records = new Changes(keys.size());
    for (String key : keys) {
      if (flags.putIfAbsent(key, newValue()) == null) {
        fresh.add(key);
        records.add(bytes(key), bytes(newValue().toString()));
      }
    }
    if (!fresh.isEmpty()) {
      log.appendLater(records, () -> fresh.forEach(flags::remove));
    }
  }

  private static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }
}
