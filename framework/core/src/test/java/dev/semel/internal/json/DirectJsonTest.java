package dev.semel.internal.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonAlias;
import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyOrder;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonTypeName;
import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.annotation.JsonNaming;
import com.fasterxml.jackson.databind.util.ClassUtil;
import dev.semel.internal.json.direct.DirectJson;
import dev.semel.internal.json.direct.Words;
import dev.semel.internal.json.jackson.StrictMapper;
import java.io.IOException;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.kafka.common.errors.SerializationException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Whatever the direct path does not decline, it must do exactly as Jackson does. {@code
 * -Dsemel.rounds} sets the number of random values of each type.
 */
class DirectJsonTest {
  private static final int ROUNDS = Integer.getInteger("semel.rounds", 600);

  record Flat(String name, long l, int i, boolean b, Long boxedL, Integer boxedI, Boolean boxedB) {}

  record Numbers(double d, Float f, short s, BigDecimal aDecimalWithAVeryLongName, UUID id) {}

  record Times(Instant instant, OffsetDateTime offset, LocalDateTime local, LocalDate date) {}

  enum Colour {
    RED,
    @JsonProperty("grün")
    GREEN {}
  }

  enum Spelt {
    RED,
    BLUE;

    @JsonValue
    String text() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  enum Reaction {
    @JsonProperty("👍")
    UP
  }

  record Tree(String name, Colour colour, Spelt spelt, List<Tree> children, Optional<Flat> leaf) {}

  record Containers(
      Set<String> set,
      Map<String, List<Long>> lists,
      HashMap<String, Set<Colour>> sets,
      List<Optional<String>> optionals) {}

  @SuppressWarnings("ArrayRecordComponent")
  record WithArrays(long[] longs, int[] ints, double[] doubles, String[][] texts, Event[] events) {}

  @JsonNaming(PropertyNamingStrategies.SnakeCaseStrategy.class)
  @JsonPropertyOrder({"last_one", "name"})
  @JsonIgnoreProperties(ignoreUnknown = true)
  record Renamed(
      @JsonAlias("old") String name,
      @JsonProperty(value = "@timestamp", required = true) Instant time,
      long lastOne) {}

  @JsonInclude(JsonInclude.Include.NON_NULL)
  record Sparse(String name, Optional<Long> number, Sparse next) {}

  record WithGetters(long cents, List<String> tags) {
    public boolean isEmpty() {
      return cents == 0;
    }
  }

  record Pair<A, B>(A name, List<B> rest) {}

  sealed interface Event permits Opened, Later {}

  sealed interface Later extends Event permits Closed, Moved {}

  record Opened() implements Event {}

  @JsonTypeName("shut")
  record Closed(long cents, String name) implements Later {}

  record Moved(Later before, Optional<Event> cause, Map<String, Event> others, Closed closed)
      implements Later {}

  static class Base {
    public long count = 7;
    public Optional<String> note;
  }

  static class Bean extends Base {
    private String name = "none";
    private List<Base> parts;

    public String getName() {
      return name;
    }

    public Bean setName(String given) {
      name = given;
      count++;
      return this;
    }

    public List<Base> getParts() {
      return parts;
    }
  }

  static final class Immutable {
    private final String name;
    private final int size;

    @JsonCreator
    Immutable(@JsonProperty("name") String name, @JsonProperty("size") int size) {
      this.name = name;
      this.size = size;
    }

    public int getSize() {
      return size;
    }

    public String getName() {
      return name;
    }
  }

  static Stream<Arguments> types() {
    return Stream.<Type>of(
            Flat.class,
            Numbers.class,
            Times.class,
            Tree.class,
            Containers.class,
            WithArrays.class,
            Renamed.class,
            Sparse.class,
            WithGetters.class,
            Event.class,
            Sequence.class,
            Bean.class,
            Immutable.class,
            new TypeReference<Pair<Instant, Pair<Long, Event>>>() {}.getType(),
            new TypeReference<List<Event>>() {}.getType(),
            new TypeReference<Map<String, Double>>() {}.getType(),
            new TypeReference<Set<Long>>() {}.getType())
        .flatMap(type -> Stream.of(Arguments.of(type, false), Arguments.of(type, true)));
  }

  static Stream<Arguments> scalars() {
    return Stream.of(
            String.class,
            Long.class,
            Integer.class,
            Short.class,
            Boolean.class,
            Double.class,
            Float.class,
            BigDecimal.class,
            UUID.class,
            Instant.class,
            OffsetDateTime.class,
            LocalDateTime.class,
            LocalDate.class,
            Colour.class,
            Spelt.class)
        .flatMap(type -> Stream.of(Arguments.of(type, false), Arguments.of(type, true)));
  }

  /** One type, both ways. */
  private static final class Paths {
    final JavaType type;
    final DirectJson direct;
    final Documents documents;
    final ObjectReader reader;
    final RandomJson random = new RandomJson(1);

    Paths(Type declared, boolean stored) {
      Mapping mapping = stored ? Mapping.STANDARD.stored() : Mapping.STANDARD;
      type = StrictMapper.INSTANCE.constructType(declared);
      direct = JsonSerde.directOf(type, mapping, stored);
      documents = new Documents(type, mapping, null, null);
      reader = mapping.mapper.readerFor(type);
    }

    /** Returns whether the direct path took it. */
    boolean readAlike(byte[] json) throws ReflectiveOperationException {
      int margin = random.pick(List.of(0, 8, 16));
      Object read = direct.read(random.amid(json, margin), margin, margin + json.length);
      if (read != null) {
        String expected;
        try {
          expected = describe(Parsing.read(reader, json));
        } catch (IOException e) {
          expected = e.toString();
        }
        assertThat(describe(read)).as(() -> new String(json, UTF_8)).isEqualTo(expected);
      }
      return read != null;
    }
  }

  /** Tells apart more than equals does: the classes of containers, and their order. */
  private static String describe(Object value) throws ReflectiveOperationException {
    if (value == null) {
      return "null";
    }
    List<Object> parts = new ArrayList<>();
    if (value instanceof Collection<?> elements) {
      parts.addAll(elements);
    } else if (value instanceof Map<?, ?> map) {
      parts.addAll(map.keySet());
      parts.addAll(map.values());
    } else if (value instanceof Optional<?> optional) {
      parts.add(optional.orElse(null));
    } else if (value.getClass().isArray()) {
      for (int i = 0; i < Array.getLength(value); i++) {
        parts.add(Array.get(value, i));
      }
    } else if (value instanceof Enum || ClassUtil.isJDKClass(value.getClass())) {
      return value.getClass().getSimpleName() + " " + value;
    } else {
      for (Field field : RandomJson.fieldsOf(value.getClass())) {
        parts.add(field.get(value));
      }
    }
    List<String> texts = new ArrayList<>();
    for (Object part : parts) {
      texts.add(describe(part));
    }
    return value.getClass().getSimpleName() + texts;
  }

  @ParameterizedTest
  @MethodSource({"types", "scalars"})
  void writesAndReadsAsJacksonDoes(Type type, boolean stored) throws Exception {
    Paths paths = new Paths(type, stored);
    int written = 0;
    int read = 0;
    int readAltered = 0;
    for (int round = 0; round < ROUNDS; round++) {
      Object value = paths.random.value(paths.type, 0);
      byte[] json = paths.documents.encode(value);

      byte[] direct = paths.direct.write(value);

      if (direct != null) {
        written++;
        assertThat(ByteBuffer.wrap(direct))
            .as(() -> new String(direct, UTF_8) + " and " + new String(json, UTF_8))
            .isEqualTo(ByteBuffer.wrap(json));
      }
      read += paths.readAlike(json) ? 1 : 0;
      for (int tries = 0; tries < 4; tries++) {
        readAltered += paths.readAlike(paths.random.altered(json)) ? 1 : 0;
      }
    }
    assertThat(written).isGreaterThan(ROUNDS / 2);
    assertThat(read).isGreaterThan(ROUNDS / 2);
    assertThat(readAltered).isBetween(ROUNDS / 2, 4 * ROUNDS - 1);
  }

  @ParameterizedTest
  @MethodSource("scalars")
  void takesEachOddTokenAsJacksonDoes(Type type, boolean stored) throws Exception {
    Paths paths = new Paths(type, stored);
    int taken = 0;
    for (String token : RandomJson.TOKENS) {
      taken += paths.readAlike(token.getBytes(UTF_8)) ? 1 : 0;
    }
    assertThat(taken).isBetween(1, RandomJson.TOKENS.size() / 2);
  }

  @JsonTypeInfo(use = JsonTypeInfo.Id.NAME)
  interface Tagged {}

  interface Hiding {
    @JsonIgnore
    String name();
  }

  record Typed(String name) implements Tagged {}

  record Hidden(String name) implements Hiding {}

  record Formatted(@JsonFormat(pattern = "dd.MM.yyyy") LocalDate date) {}

  record Loose(List<Object> anything) {}

  record WithTree(JsonNode tree) {}

  @JsonInclude(JsonInclude.Include.NON_EMPTY)
  record Terse(String name) {}

  record Sorted(@JsonPropertyOrder(alphabetic = true) Map<String, Long> totals) {}

  record Passing(String kept, @java.beans.Transient String dropped) {}

  static class Secretive {
    private long total;

    void add(long more) {
      total += more;
    }

    public boolean isPositive() {
      return total > 0;
    }
  }

  static class HeirOfFormats extends FormattedBase {}

  static class FormattedBase {
    @JsonFormat(shape = JsonFormat.Shape.STRING)
    public long number;
  }

  @ParameterizedTest
  @ValueSource(
      classes = {
        Typed.class,
        Hidden.class,
        Formatted.class,
        Loose.class,
        WithTree.class,
        Terse.class,
        Sorted.class,
        Passing.class,
        Secretive.class,
        HeirOfFormats.class,
        Reaction.class,
        byte[].class
      })
  void leavesAnyOtherTypeToJackson(Class<?> type) {
    assertThat(new Paths(type, false).direct).isNull();
  }

  @Test
  void leavesASubclassAndACycleToJackson() {
    Bean heir = new Bean();
    Tree tree = new Tree("", null, null, new ArrayList<>(), Optional.empty());
    tree.children.add(tree);

    assertThat(new Paths(Base.class, false).direct.write(heir)).isNull();
    assertThat(new Paths(Tree.class, false).direct.write(tree)).isNull();
  }

  @Test
  void takesLargeDocumentsUpToItsLimit() throws Exception {
    Paths paths = new Paths(new TypeReference<List<String>>() {}.getType(), false);
    List<String> large = Collections.nCopies(50_000, "Zürich");

    assertThat(paths.direct.write(large)).isEqualTo(paths.documents.encode(large));
    assertThat(paths.readAlike(paths.documents.encode(large))).isTrue();
    assertThat(paths.direct.write(List.of("x".repeat(2 << 20)))).isNull();
  }

  record Asserting(List<String> names) {
    Asserting {
      if (names.isEmpty()) {
        throw new AssertionError("No names");
      }
    }
  }

  @Test
  void anErrorInAConstructorMakesABadRecordAsWithJackson() {
    byte[] json = "{\"names\":[]}".getBytes(UTF_8);

    assertThatThrownBy(() -> JsonSerde.of(Asserting.class).deserializer().deserialize("", json))
        .isInstanceOf(SerializationException.class);
  }

  sealed interface Sequence extends Iterable<String> {}

  record Listed(List<String> all) implements Sequence {
    @Override
    public Iterator<String> iterator() {
      return all.iterator();
    }
  }

  @Test
  void aSealedSequenceIsNamedAsAValueAndKeepsItsBytesAsAKey() {
    var serde = JsonSerde.of(Sequence.class);
    Sequence listed = new Listed(List.of("a"));

    assertThat(serde.deserializer().deserialize("", serde.serializer().serialize("", listed)))
        .isEqualTo(listed);
    assertThat(JsonSerde.forKeys(serde).serializer().serialize("", listed))
        .asString(UTF_8)
        .isEqualTo("[\"a\"]");
  }

  record Keys(Set<Pair<Event, Long>> keys) {}

  @Test
  void aViewWhoseElementsWouldLoseTheirTypesIsNotStored() {
    Map<Pair<Event, Long>, Long> map =
        new HashMap<>(Map.of(new Pair<>(new Opened(), List.of()), 1L));
    var serde = JsonSerde.forStorage(JsonSerde.of(Keys.class));
    Keys copied = new Keys(new HashSet<>(map.keySet()));

    assertThatThrownBy(() -> serde.serializer().serialize("", new Keys(map.keySet())))
        .hasMessageContaining("would not survive as JSON");
    assertThat(serde.deserializer().deserialize("", serde.serializer().serialize("", copied)))
        .isEqualTo(copied);
  }

  record Nesting(String text) {
    @Override
    public String text() {
      return String.valueOf(
          JsonSerde.of(String.class).serializer().serialize("", text + text).length);
    }
  }

  @Test
  void findsTheOneByteThatIsNotPlainWhereverItIs() {
    for (int length = 1; length < 140; length++) {
      for (int odd = 0; odd <= length; odd++) {
        byte[] text = "x".repeat(length).getBytes(UTF_8);
        if (odd < length) {
          text[odd] = new byte[] {'"', '\\', 0x1F, -1}[odd % 4];
        }

        assertThat(Math.min(length, Words.firstNotPlain(text, 0, length))).isEqualTo(odd);
      }
    }
  }

  @Test
  void jacksonSeesOnlyTheRangeToo() {
    byte[] json = ("{\"text\":\"" + "x".repeat(5_000) + "\"}").getBytes(StandardCharsets.UTF_16BE);
    byte[] all = ByteBuffer.allocate(json.length + 200).position(100).put(json).array();
    var serde = (JsonSerde<Nesting>) JsonSerde.of(Nesting.class);

    assertThat(serde.read(all, 100, 100 + json.length)).isEqualTo(new Nesting("x".repeat(5_000)));
    assertThatThrownBy(() -> serde.read(all, 100, 98 + json.length))
        .isInstanceOf(SerializationException.class);
  }

  @Test
  void anAccessorMayWriteJsonItself() {
    assertThat(JsonSerde.of(Nesting.class).serializer().serialize("", new Nesting("abc")))
        .asString(UTF_8)
        .isEqualTo("{\"text\":\"8\"}");
  }
}
