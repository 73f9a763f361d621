package dev.semel.internal.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonBackReference;
import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonManagedReference;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule;
import dev.semel.Json;
import dev.semel.internal.state.Format;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.serialization.Serde;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A stored value reads back as it was, or is refused. */
@SuppressWarnings({"UnusedVariable", "ArrayRecordComponent"}) // Only the serde reads them.
class StorageTest {
  enum Colour {
    RED
  }

  sealed interface Result<T> {}

  record Done<T>(T value) implements Result<T> {}

  record Failed(String why) implements Result<Void> {}

  record Tree(
      String name, List<Tree> children, Optional<Instant> at, Colour colour, JsonNode more) {}

  record Tally(@JsonProperty("by_name") Map<String, Set<Long>> byName, Result<Long> last) {}

  static final class Open {
    public long[] totals;
  }

  record Sets(Set<String> set, Collection<String> any, Map<String, Set<String>> nested) {}

  record Levels(Map<String, SortedMap<String, Long>> byDay) {}

  record Deep(List<Optional<Map<String, Result<Set<Long>[]>>>> all, Set<Long>[][] grid) {}

  record Queues(Queue<Long> queue, Deque<Long> deque, PriorityQueue<Long> heap) {}

  record Dated(@JsonFormat(pattern = "yyyy-MM-dd'T'HH:mm:ss", timezone = "UTC") Instant at) {}

  record Point(int x, int y) {}

  record ByPoint(Map<Point, Long> counts) {}

  record Amount(BigDecimal exact) {}

  record Ordered(Set<String> names) {
    Ordered {
      Set<String> sorted = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
      sorted.addAll(names);
      names = sorted;
    }
  }

  static class Entity {
    public String id = "a";
    private long balance;

    Entity with(long amount) {
      balance = amount;
      return this;
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Entity entity && entity.id.equals(id);
    }

    @Override
    public int hashCode() {
      return id.hashCode();
    }
  }

  static class Item {
    private long cents;
  }

  static class Basket {
    private final Set<Item> items = new HashSet<>();
    private final AtomicLong count = new AtomicLong();
    private final Map<String, Result<Long>> results = new TreeMap<>();
  }

  static class Rounded {
    private long cents = 150;

    public long getCents() {
      return cents / 100;
    }
  }

  static class Dice {
    private final Random random = new Random();
  }

  @JsonInclude(JsonInclude.Include.NON_NULL)
  static class Defaulted {
    public String note = "none";
  }

  static class Parent {
    @JsonManagedReference public List<Child> children = new ArrayList<>();
  }

  static class Child {
    @JsonBackReference public Parent parent;
  }

  record Sale(long priceCents, ZonedDateTime at) {}

  private static <T> T copy(Serde<T> given, T value) {
    Serde<T> serde = JsonSerde.forStorage(given);
    return serde.deserializer().deserialize("t", serde.serializer().serialize("t", value));
  }

  @SuppressWarnings("unchecked")
  private static <T> T copy(T value) {
    return copy(Json.serde((Class<T>) value.getClass()), value);
  }

  private static Declaration declarationOf(Class<?> type) {
    Mapping mapping = Mapping.STANDARD.stored();
    return new Declaration(mapping.mapper.constructType(type), mapping);
  }

  @ParameterizedTest
  @ValueSource(classes = {Long.class, Point.class, Tree.class, Tally.class, Open.class})
  void aDeclarationThatProvesTheRoundTripSparesTheCheck(Class<?> type) {
    assertThat(declarationOf(type).provesRoundTrip()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(
      classes = {Object.class, Map.class, Done.class, Dated.class, Queues.class, Entity.class})
  void anyOtherDoesNot(Class<?> type) {
    assertThat(declarationOf(type).provesRoundTrip()).isFalse();
    assertThat(declarationOf(type).fault()).isNull();
  }

  @Test
  void aMapWithKeysThatCannotBeNamesIsRefusedByItsType() {
    assertThat(declarationOf(ByPoint.class).fault())
        .contains("the field ByPoint.counts is a map with keys of the type Point", "State.map");
  }

  @Test
  void setsKeepTheirKind() {
    Sets sets =
        copy(
            new Sets(
                Collections.unmodifiableSet(new LinkedHashSet<>(List.of("z", "a"))),
                Set.of("a"),
                new TreeMap<>(Map.of("k", new TreeSet<>(Set.of("z", "a"))))));

    assertThat(sets.set()).isInstanceOf(LinkedHashSet.class).containsExactly("z", "a");
    assertThat(sets.any()).isInstanceOf(Set.class).containsExactly("a");
    assertThat(sets.nested()).isInstanceOf(TreeMap.class);
    assertThat(sets.nested().get("k")).isInstanceOf(TreeSet.class).containsExactly("a", "z");
    assertThat(copy(Json.serde(new TypeReference<Set<Long>>() {}), new TreeSet<>(Set.of(1L))))
        .isInstanceOf(TreeSet.class)
        .containsExactly(1L);
  }

  @Test
  void sortedMapsAtSeveralLevelsKeepTheirKind() {
    SortedMap<String, Long> inner = new TreeMap<>(Map.of("a", 1L));

    assertThat(copy(new Levels(Map.of("day", inner))).byDay()).isEqualTo(Map.of("day", inner));
    assertThat(copy(new Levels(new TreeMap<>(Map.of("day", inner)))).byDay())
        .isInstanceOf(TreeMap.class)
        .isEqualTo(Map.of("day", inner));
  }

  @Test
  @SuppressWarnings("unchecked")
  void soDoThoseInListsArraysAndMembers() {
    Set<Long>[] sets = (Set<Long>[]) new Set<?>[] {Set.of(1L), new TreeSet<>(Set.of(2L))};
    Map<String, Result<Set<Long>[]>> map = new TreeMap<>(Map.of("a", new Done<>(sets)));

    Deep deep = copy(new Deep(List.of(Optional.of(map)), (Set<Long>[][]) new Set<?>[][] {sets}));

    assertThat(deep.grid()[0]).hasExactlyElementsOfTypes(HashSet.class, TreeSet.class);
    assertThat(deep.all().get(0)).containsInstanceOf(TreeMap.class);
    assertThat(((Done<Set<Long>[]>) deep.all().get(0).orElseThrow().get("a")).value())
        .hasExactlyElementsOfTypes(HashSet.class, TreeSet.class);
  }

  @Test
  void aComparatorThatTheConstructorSuppliesIsNoLoss() {
    assertThat(copy(new Ordered(Set.of("b", "A"))).names().contains("a")).isTrue();
  }

  @Test
  void queuesKeepTheirOrder() {
    List<Long> some = List.of(3L, 1L, 2L);

    Queues queues =
        copy(new Queues(new ArrayDeque<>(some), new ArrayDeque<>(some), new PriorityQueue<>(some)));

    assertThat(queues.queue()).containsExactlyElementsOf(some);
    assertThat(queues.heap().peek()).isEqualTo(1L);
  }

  @Test
  void anEqualsThatLooksOnlyAtAnIdHidesNoLoss() {
    assertThat(copy(new Entity().with(5)).balance).isEqualTo(5);
  }

  @Test
  void aKeyGoesByItsEquals() {
    Serde<Entity> keys = JsonSerde.forKeys(Json.serde(Entity.class));

    assertThat(keys.serializer().serialize("t", new Entity().with(5)))
        .asString(UTF_8)
        .isEqualTo("{\"id\":\"a\"}");
  }

  @Test
  void aLargeSetOfObjectsWithNoEqualsIsMatchedByFields() {
    Basket basket = new Basket();
    for (int i = 0; i < 20_000; i++) {
      Item item = new Item();
      item.cents = i;
      basket.items.add(item);
    }
    basket.count.set(7);
    basket.results.put("a", new Done<>(1L));

    Basket copy = copy(basket);

    assertThat(copy.items.stream().mapToLong(item -> item.cents).sum()).isEqualTo(199_990_000);
    assertThat(copy.count).hasValue(7);
    assertThat(copy.results).isInstanceOf(TreeMap.class).isEqualTo(Map.of("a", new Done<>(1L)));
  }

  @Test
  void anObjectMayReferBackToItsOwner() {
    Parent parent = new Parent();
    Child child = new Child();
    child.parent = parent;
    parent.children.add(child);

    Parent copy = copy(parent);

    assertThat(copy.children.get(0).parent).isSameAs(copy);
  }

  @Test
  void aNumberBeyondTheLimitForInputStillReadsBack() {
    Amount amount = new Amount(new BigDecimal("1.0001").pow(400));

    assertThat(copy(amount)).isEqualTo(amount);
  }

  static Stream<Arguments> losses() {
    Defaulted cleared = new Defaulted();
    cleared.note = null;
    Map<String, Set<String>> evicting =
        new LinkedHashMap<>() {
          @Override
          protected boolean removeEldestEntry(Map.Entry<String, Set<String>> eldest) {
            return size() > 10;
          }
        };
    return Stream.of(
        Arguments.of(new Rounded(), "Rounded.cents would not read back as it is"),
        Arguments.of(new Dice(), "Dice.random would not read back as it is"),
        Arguments.of(cleared, "Defaulted.note would not read back as it is"),
        Arguments.of(new Dated(Instant.ofEpochMilli(1)), "Dated.at would not read back as it is"),
        Arguments.of(new Done<>(1.5f), "Done.value holds the type Float"),
        Arguments.of(new Done<>(Instant.EPOCH), "which would read back as String"),
        Arguments.of(new Done<>(Set.of("secret")), "which would read back as ArrayList"),
        Arguments.of(new HashMap<>(Map.of(1L, "secret")), "Long, which would read back as String"),
        Arguments.of(new Sets(null, null, evicting), "Sets.nested holds the type"),
        Arguments.of(
            new Queues(new PriorityQueue<>(), null, null),
            "Queues.queue holds the type PriorityQueue"),
        Arguments.of(
            new Queues(null, null, new PriorityQueue<>(Comparator.reverseOrder())),
            "Queues.heap would read back without its comparator"),
        Arguments.of(
            new Tally(new TreeMap<>(String.CASE_INSENSITIVE_ORDER), null),
            "Tally.byName would read back without its comparator"));
  }

  @ParameterizedTest
  @MethodSource("losses")
  void aLossIsRefusedByItsField(Object value, String reason) {
    assertThatThrownBy(() -> copy(value))
        .isInstanceOf(SerializationException.class)
        .hasMessageContaining(reason)
        .hasMessageNotContaining("secret");
  }

  @Test
  void theAuthorsMapperDecidesTheFormAndIsLeftAsItWas() {
    ObjectMapper mapper =
        new ObjectMapper()
            .registerModule(new JavaTimeModule())
            .setPropertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE);
    Serde<Sale> serde = Json.serde(Sale.class, mapper);
    Sale sale = new Sale(5, ZonedDateTime.parse("2024-06-01T14:00+02:00[Europe/Berlin]"));

    assertThat(serde.serializer().serialize("t", sale))
        .asString(UTF_8)
        .isEqualTo("{\"price_cents\":5,\"at\":1717243200.000000000}");
    assertThatThrownBy(() -> copy(serde, sale)).hasMessageContaining("Sale.at");
    assertThatThrownBy(
            () -> serde.deserializer().deserialize("t", "{\"price_cents\":1.5}".getBytes(UTF_8)))
        .hasMessage("the field 'price_cents' is not a valid long");
    assertThat(mapper.convertValue(1.5, Long.class)).isEqualTo(1);
    assertThat(Format.of(List.of(serde)).kinds()).containsKey("value.price_cents");
  }

  @Test
  void aFormatThatKnewNoPrivateFieldsOrMembersStillFits() {
    Format entity = new Format(Map.of("value", "object", "value.id", "text"));

    assertThat(entity.readsAs(Format.of(List.of(Json.serde(Entity.class))))).isTrue();
    assertThat(Format.of(List.of(JsonSerde.forKeys(Json.serde(Entity.class))))).isEqualTo(entity);
    assertThat(
            new Format(Map.of("value", "object"))
                .readsAs(Format.of(List.of(Json.serde(Result.class)))))
        .isTrue();
  }
}
