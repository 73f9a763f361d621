package dev.semel.internal.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.semel.Json;
import java.time.Month;
import java.util.Collection;
import java.util.Collections;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.serialization.Serde;
import org.junit.jupiter.api.Test;

/** Values that Jackson alone would write, and then read as something else or not at all. */
class ReadBackTest {
  private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

  record Order(List<Long> items) {
    public List<Long> getAll() {
      return items;
    }

    public List<Long> getLarge() {
      return items.stream().filter(item -> item > 1).toList();
    }

    public Map<String, Integer> getSizes() {
      return Map.of("items", items.size());
    }
  }

  record Counts(Map<String, Long> byName, JsonNode tree) {}

  record Months(Set<Month> set, Collection<Month> any, Map<Month, Long> map) {}

  record Exact(EnumSet<Month> set, EnumMap<Month, Long> map) {}

  private static <T> T copy(Serde<T> serde, T value) {
    return serde.deserializer().deserialize("t", serde.serializer().serialize("t", value));
  }

  private static <T> List<Serde<T>> forms(Serde<T> serde) {
    return List.of(serde, JsonSerde.forKeys(serde), JsonSerde.forStorage(serde));
  }

  @Test
  void aRecordIsReadByItsConstructorAlone() {
    Order order = new Order(List.of(1L, 2L));
    for (Serde<Order> serde :
        List.of(Json.serde(Order.class), Json.serde(Order.class, new ObjectMapper()))) {
      assertThat(new String(serde.serializer().serialize("t", order), UTF_8))
          .contains("\"items\":[1,2]", "\"all\":[1,2]", "\"large\":[2]", "\"sizes\":{");
      forms(serde).forEach(form -> assertThat(copy(form, order)).isEqualTo(order));
    }
  }

  @Test
  void aNameWithHalfOfASurrogatePairReadsBack() {
    for (String name :
        List.of("a\ud83d", "\ude00", "\ud83dx\ude00", "\ud83d\ud83d", "é😀\ud83d\n", "😀")) {
      Map<String, Long> map = Map.of(name, 1L);
      Counts counts = new Counts(map, NODES.objectNode().put(name, 1));
      forms(Json.serde(Counts.class))
          .forEach(form -> assertThat(copy(form, counts)).isEqualTo(counts));
      forms(Json.serde(new TypeReference<Map<String, Long>>() {}))
          .forEach(form -> assertThat(copy(form, map)).isEqualTo(map));
    }
  }

  @Test
  void brokenTextBesideSuchANameIsStillBad() {
    byte[] json = "{\"byName\":{\"\\ud83d\":1,\"?\":2}}".getBytes(UTF_8);
    json[json.length - 6] = (byte) 0xff;

    assertThatThrownBy(() -> Json.serde(Counts.class).deserializer().deserialize("t", json))
        .hasMessageContaining("not valid JSON");
  }

  @Test
  void aNodeThatJsonHasNoFormForIsNeverStored() {
    Serde<Counts> inField = JsonSerde.forStorage(Json.serde(Counts.class));
    Serde<JsonNode> alone = JsonSerde.forStorage(Json.serde(JsonNode.class));
    Counts plain = new Counts(Map.of(), NODES.objectNode().put("a", 1.5).putNull("b"));
    assertThat(copy(inField, plain)).isEqualTo(plain);

    for (JsonNode leaf :
        List.of(
            NODES.numberNode(Double.NaN),
            NODES.numberNode(Float.NEGATIVE_INFINITY),
            NODES.binaryNode(new byte[] {1}),
            NODES.pojoNode(List.of(1)),
            NODES.missingNode())) {
      ObjectNode tree = NODES.objectNode();
      tree.putArray("all").add(leaf);
      Counts counts = new Counts(Map.of(), tree);

      assertThatThrownBy(() -> copy(inField, counts))
          .isInstanceOf(SerializationException.class)
          .hasMessageContainingAll("Counts", "'tree'", "would read back as");
      assertThatThrownBy(() -> copy(alone, tree)).hasMessageContaining("would read back as");
      assertThat(Json.serde(Counts.class).serializer().serialize("t", counts)).isNotEmpty();
    }
  }

  @Test
  void setsAndMapsOfEnumsKeepTheirOrder() {
    Serde<Months> serde = JsonSerde.forStorage(Json.serde(Months.class));
    EnumSet<Month> all = EnumSet.allOf(Month.class);
    EnumMap<Month, Long> map = new EnumMap<>(Map.of(Month.MAY, 1L));

    Months months = copy(serde, new Months(all, EnumSet.noneOf(Month.class), map));
    Months viewed = copy(serde, new Months(Collections.unmodifiableSet(all), all, Map.of()));

    assertThat(months.set()).isInstanceOf(EnumSet.class).containsExactly(Month.values());
    assertThat(months.any()).isInstanceOf(EnumSet.class).isEmpty();
    assertThat(months.map()).isInstanceOf(EnumMap.class).isEqualTo(map);
    assertThat(viewed.set()).containsExactly(Month.values());
    assertThat(copy(JsonSerde.forStorage(Json.serde(Exact.class)), new Exact(all, map)))
        .isEqualTo(new Exact(all, map));
  }
}
