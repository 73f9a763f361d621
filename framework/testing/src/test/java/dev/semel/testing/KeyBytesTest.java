package dev.semel.testing;

import static dev.semel.testing.KeyFixtures.LONGS;
import static dev.semel.testing.KeyFixtures.spelled;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.semel.Aggregate;
import dev.semel.Json;
import dev.semel.Pipeline;
import dev.semel.Topic;
import dev.semel.internal.model.InputBatch;
import dev.semel.internal.sim.Simulator;
import dev.semel.internal.sim.kafka.ModelLog;
import dev.semel.state.State;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.utils.Bytes;
import org.junit.jupiter.api.Test;

/**
 * Keys have the bytes and the partitions that the first release gave them, in outputs and in state.
 * That release made {@code key-bytes.txt} from these cases. Stored state depends on it, so no line
 * may change.
 */
class KeyBytesTest {
  record Flat(long shop, String item, boolean open) {}

  record Nested(Flat flat, List<Integer> path, Optional<String> note, DayOfWeek day) {}

  record Dated(LocalDate day, Instant at, Duration span, UUID id) {}

  record Numbers(BigDecimal price, double ratio, Long missing) {}

  @JsonInclude(JsonInclude.Include.NON_NULL)
  record Annotated(@JsonProperty("z") String first, String absent, int last) {}

  record Unordered(Map<String, Integer> labels, Set<String> tags) {}

  static final class Bean {
    public String zone = "eu";
    private long id = 7;

    public long getId() {
      return id;
    }

    public void setId(long id) {
      this.id = id;
    }
  }

  private static final Topic<String, Long> IN = spelled("in");

  private final List<String> lines = new ArrayList<>();

  @Test
  void noKeyHasChanged() throws IOException {
    Flat flat = new Flat(1, "tea", true);
    Map<String, Integer> labels = new LinkedHashMap<>();
    labels.put("y", 1);
    labels.put("x", 2);

    withEntry("string", Serdes.String(), "a\0é€😀");
    withEntry("long", Serdes.Long(), -7L);
    withEntry("uuid", Serdes.UUID(), new UUID(1, 0xabc));
    withEntry("bytes", Serdes.ByteArray(), new byte[] {0, -1, 1});
    withEntry("json string", Json.serde(String.class), "a\"é😀\ud83d");
    withEntry("json long", LONGS, 7L);
    withEntry("json enum", Json.serde(DayOfWeek.class), DayOfWeek.MONDAY);
    withEntry("flat", Json.serde(Flat.class), flat);
    withEntry(
        "nested",
        Json.serde(Nested.class),
        new Nested(flat, List.of(2, 1), Optional.empty(), DayOfWeek.FRIDAY));
    withEntry(
        "dated",
        Json.serde(Dated.class),
        new Dated(
            LocalDate.of(2025, 1, 2),
            Instant.ofEpochMilli(1_500),
            Duration.ofMinutes(90),
            new UUID(0, 1)));
    withEntry(
        "numbers", Json.serde(Numbers.class), new Numbers(new BigDecimal("19.900"), 1e21, null));
    withEntry("annotated", Json.serde(Annotated.class), new Annotated("a", null, 1));
    withEntry("bean", Json.serde(Bean.class), new Bean());
    asRecordKey(
        "unordered",
        Json.serde(Unordered.class),
        new Unordered(labels, new LinkedHashSet<>(List.of("b", "a"))));
    asRead(
        "foreign spelling",
        Json.serde(Flat.class),
        "{\"open\": true, \"item\": \"tea\", \"shop\": 1, \"more\": 0}");

    try (InputStream golden = getClass().getResourceAsStream("/key-bytes.txt")) {
      assertThat(lines)
          .containsExactlyElementsOf(new String(golden.readAllBytes(), UTF_8).lines().toList());
    }
  }

  private <K> void withEntry(String name, Serde<K> serde, K key) {
    asRecordKey(name, serde, key);
    Pipeline job = Pipeline.named("job");
    job.read(IN)
        .mapWithState(
            State.map("map", serde, LONGS),
            (n, map) -> {
              map.put(key, n);
              return n;
            });
    note(name + ", entry", run(job, "k"), "job--in-changelog");
  }

  private <K> void asRecordKey(String name, Serde<K> serde, K key) {
    Pipeline job = Pipeline.named("job");
    var keyed = job.read(IN).keyBy(n -> key);
    keyed.write(Topic.of("direct", serde, LONGS));
    keyed
        .shuffle(Topic.of("by", serde, LONGS))
        .aggregate("count", Aggregate.count())
        .write(Topic.of("out", serde, LONGS));
    Simulation simulation = run(job, "k");
    note(name + ", written", simulation, "direct");
    note(name + ", stored", simulation, "job--by-changelog");
    note(name + ", written after a shuffle", simulation, "out");
  }

  private <K> void asRead(String name, Serde<K> serde, String spelling) {
    Pipeline job = Pipeline.named("job");
    job.read(Topic.of("in", serde, LONGS))
        .aggregate("count", Aggregate.count())
        .write(Topic.of("out", serde, LONGS));
    Simulation simulation = run(job, spelling);
    note(name + ", stored", simulation, "job--in-changelog");
    note(name + ", written", simulation, "out");
  }

  @Test
  void anIdOfDeduplicationIsItsUtf8() {
    Pipeline job = Pipeline.named("job");
    job.read(IN).deduplicate("ids", n -> "é😀", Duration.ofHours(1));

    note("id", run(job, "k"), "job--in-changelog");

    assertThat(lines).anyMatch(line -> line.endsWith("k\\x00\\x01\\xC3\\xA9\\xF0\\x9F\\x98\\x80"));
  }

  private static Simulation run(Pipeline job, String key) {
    Simulation simulation = Simulation.withoutFaults().partitions(7).start(job).send(IN, key, 1L);
    Insider.simulator(simulation).settle();
    return simulation;
  }

  private void note(String what, Simulation simulation, String topic) {
    Set<String> found = new TreeSet<>();
    for (ModelLog log : Insider.simulator(simulation).kafka().logs(topic)) {
      InputBatch records = Simulator.committed(log);
      for (int i = 0; i < records.size(); i++) {
        found.add(
            "%s, in %d: %s"
                .formatted(what, log.partition().partition(), Bytes.wrap(records.key(i))));
      }
    }
    lines.addAll(found);
  }
}
