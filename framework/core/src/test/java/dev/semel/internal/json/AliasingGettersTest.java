package dev.semel.internal.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.semel.Json;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.kafka.common.serialization.Serde;
import org.junit.jupiter.api.Test;

/** A collection that a document has under two names reads back with each element once. */
class AliasingGettersTest {
  static class Order {
    public List<Long> items = new ArrayList<>();

    public List<Long> getLines() {
      return items;
    }
  }

  static class Rush extends Order {
    public List<? extends Number> getNumbers() {
      return items;
    }

    public List<Long> getView() {
      return Collections.unmodifiableList(items);
    }
  }

  static class Part {
    public int size;
  }

  static class Machine {
    public Set<Part> parts = new HashSet<>();
    public Map<String, Long> stock = new HashMap<>();

    public Set<Part> getPieces() {
      return parts;
    }

    public Map<String, ?> getLevels() {
      return stock;
    }

    public Set<String> getNames() {
      return stock.keySet();
    }
  }

  static class Appending {
    private final List<Long> items = new ArrayList<>();

    public void setItems(List<Long> more) {
      items.addAll(more);
    }

    public List<Long> getLines() {
      return items;
    }
  }

  static class Made {
    public final List<Long> items;

    @JsonCreator
    Made(@JsonProperty("items") List<Long> items) {
      this.items = items;
    }

    public List<Long> getLines() {
      return items;
    }
  }

  static class Hidden {
    private final Set<String> seen = new LinkedHashSet<>();
    private final TreeSet<Part> sorted = new TreeSet<>(Comparator.comparing(part -> part.size));
    private final List<Long> fixed = List.of(1L);

    public Set<String> getNames() {
      return seen;
    }

    public SortedSet<Part> getBySize() {
      return sorted;
    }

    public List<Long> getDefaults() {
      return fixed;
    }
  }

  static class Envelope {
    @JsonUnwrapped public Order order = new Order();
  }

  private static <T> Stream<Serde<T>> serdes(Class<T> type) {
    return Stream.of(Json.serde(type), Json.serde(type, new ObjectMapper()))
        .flatMap(serde -> Stream.of(serde, JsonSerde.forStorage(serde)));
  }

  private static <T> List<T> copies(Class<T> type, T value) {
    return serdes(type)
        .map(it -> it.deserializer().deserialize("t", it.serializer().serialize("t", value)))
        .toList();
  }

  private static <T> List<T> read(Class<T> type, String json) {
    return serdes(type)
        .map(it -> it.deserializer().deserialize("t", json.getBytes(UTF_8)))
        .toList();
  }

  @Test
  void aListIsFilledOnce() {
    for (Order order : List.of(new Order(), new Rush())) {
      order.items.addAll(List.of(1L, 1L, 2L));

      assertThat(copies(Order.class, order))
          .allSatisfy(copy -> assertThat(copy.items).containsExactly(1L, 1L, 2L));
    }
  }

  @Test
  void soAreSetsAndMaps() {
    Machine machine = new Machine();
    machine.parts.addAll(List.of(new Part(), new Part()));
    machine.stock.put("bolt", 5L);

    for (Machine copy : copies(Machine.class, machine)) {
      assertThat(copy.parts).hasSize(2);
      assertThat(copy.stock).isEqualTo(Map.of("bolt", 5L));
    }
  }

  @Test
  void theOrderOfTheNamesPlaysNoPart() {
    for (String json :
        List.of("{\"lines\":[1,2],\"items\":[1,2]}", "{\"items\":[1,2],\"lines\":[1,2]}")) {
      assertThat(read(Appending.class, json)).map(it -> it.items).containsOnly(List.of(1L, 2L));
      assertThat(read(Made.class, json)).map(it -> it.items).containsOnly(List.of(1L, 2L));
    }
  }

  @Test
  void anUnwrappedObjectIsFilledOnce() {
    Envelope envelope = new Envelope();
    envelope.order.items.add(1L);

    assertThat(copies(Envelope.class, envelope))
        .map(it -> it.order.items)
        .containsOnly(List.of(1L));
  }

  @Test
  void theGettersNameAloneStillFillsIt() {
    assertThat(read(Order.class, "{\"lines\":[1,1]}"))
        .map(it -> it.items)
        .containsOnly(List.of(1L, 1L));
    for (Hidden hidden :
        read(Hidden.class, "{\"names\":[\"z\",\"a\"],\"bySize\":[{\"size\":2},{\"size\":1}]}")) {
      assertThat(hidden.seen).containsExactly("z", "a");
      assertThat(hidden.sorted).map(part -> part.size).containsExactly(1, 2);
    }
  }

  @Test
  void whatOnlyOneNameHasIsKeptOrRefused() {
    assertThat(read(Order.class, "{\"items\":[1],\"lines\":[1,2]}"))
        .map(it -> it.items)
        .containsOnly(List.of(1L, 2L));
    assertThatThrownBy(() -> read(Hidden.class, "{\"defaults\":[2]}"))
        .hasMessageContaining("'defaults'");
  }
}
