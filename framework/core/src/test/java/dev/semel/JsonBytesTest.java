package dev.semel;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonAnyGetter;
import com.fasterxml.jackson.annotation.JsonAnySetter;
import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import dev.semel.internal.state.Codecs;
import dev.semel.internal.state.ValueCodec;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.locks.ReentrantLock;
import java.util.logging.Logger;
import java.util.stream.Stream;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** The JSON here is what the first release wrote. Topics and stores hold it, so it must stay. */
@SuppressWarnings({"UnusedVariable", "ArrayRecordComponent"}) // Only the serde reads them.
class JsonBytesTest {
  sealed interface Event {}

  record Closed(long cents) implements Event {}

  @JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "kind")
  @JsonSubTypes(@JsonSubTypes.Type(value = Card.class, name = "card"))
  sealed interface Method {}

  record Card(String last) implements Method {}

  interface Shape {}

  record Circle(int radius) implements Shape {}

  record Annotated(
      Method method,
      @JsonDeserialize(as = Circle.class) Shape shape,
      @JsonDeserialize(contentAs = Circle.class) List<Shape> shapes,
      @JsonInclude(JsonInclude.Include.NON_EMPTY) Map<String, Long> none,
      Money money) {}

  static class Money {
    private final long cents;

    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    Money(String text) {
      cents = Long.parseLong(text);
    }

    @JsonValue
    String text() {
      return Long.toString(cents);
    }
  }

  static class Bean {
    private final Logger log = Logger.getLogger("bean");
    private final ReentrantLock lock = new ReentrantLock();
    private final Map<String, Object> others = new HashMap<>(Map.of("other", 1));
    @JsonIgnore private String secret = "";
    @JsonUnwrapped public Point at = new Point();
    private boolean isActive;
    private long amount;
    private String label;

    public boolean isActive() {
      return isActive;
    }

    public void setActive(boolean active) {
      isActive = active;
    }

    public long getCents() {
      return amount;
    }

    public void setCents(long cents) {
      amount = cents;
    }

    public String getTitle() {
      label = label == null ? "cents: " + amount : label;
      return label;
    }

    @JsonAnyGetter
    Map<String, Object> others() {
      return others;
    }

    @JsonAnySetter
    void other(String name, Object value) {
      if (!Set.of("title", "x").contains(name)) {
        others.put(name, value);
      }
    }
  }

  static class Point {
    public int x = 1;

    @Override
    public boolean equals(Object other) {
      return other instanceof Point point && point.x == x;
    }

    @Override
    public int hashCode() {
      return x;
    }
  }

  static class LabelledPoint extends Point {
    public String label = "a";
  }

  static final class Id {
    private final String text;
    private int hash;

    @JsonCreator
    Id(@JsonProperty("text") String text) {
      this.text = text;
    }

    public String getText() {
      return text;
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Id id && id.text.equals(text);
    }

    @Override
    public int hashCode() {
      hash = hash == 0 ? text.hashCode() : hash;
      return hash;
    }
  }

  static final class View {
    private final long amount;

    View(long amount, long unused) {
      this.amount = amount;
    }

    public long getCents() {
      return amount;
    }
  }

  record Containers(
      Set<String> set,
      LinkedHashSet<String> linked,
      SortedMap<String, Long> sorted,
      Map<String, Object> any,
      Optional<Instant> at,
      byte[] bytes) {}

  static class Tags implements Iterable<String> {
    private final List<String> all = List.of("a");

    @Override
    public Iterator<String> iterator() {
      return all.iterator();
    }
  }

  record Loose(Set<String> set, Map<String, Long> map) {}

  static class Hidden {
    private long total;
  }

  static Stream<Arguments> values() {
    Bean bean = new Bean();
    bean.setActive(true);
    bean.setCents(5);
    bean.secret = "secret";
    Id id = new Id("a");
    assertThat(id.hashCode()).isNotZero();
    return Stream.of(
        Arguments.of(Closed.class, new Closed(10), "{'cents':10}"),
        Arguments.of(Method.class, new Card("42"), "{'kind':'card','last':'42'}"),
        Arguments.of(
            Annotated.class,
            new Annotated(
                new Card("42"),
                new Circle(1),
                List.of(new Circle(2)),
                Map.of("a", 1L),
                new Money("5")),
            "{'method':{'kind':'card','last':'42'},'shape':{'radius':1},'shapes':[{'radius':2}],'none':{'a':1},'money':'5'}"),
        Arguments.of(
            Bean.class, bean, "{'x':1,'active':true,'cents':5,'title':'cents: 5','other':1}"),
        Arguments.of(Id.class, id, "{'text':'a'}"),
        Arguments.of(HashSet.class, new HashSet<>(Set.of("a")), "['a']"),
        Arguments.of(ArrayList.class, new ArrayList<>(List.of(1, 0.5, "a")), "[1,0.5,'a']"),
        Arguments.of(
            Containers.class,
            new Containers(
                Set.of("a"),
                new LinkedHashSet<>(List.of("b", "a")),
                new TreeMap<>(Map.of("a", 1L)),
                Map.of("a", List.of(1e10, 5_000_000_000L)),
                Optional.of(Instant.MAX),
                new byte[] {-1}),
            "{'set':['a'],'linked':['b','a'],'sorted':{'a':1},'any':{'a':[1.0E10,5000000000]},"
                + "'at':'+1000000000-12-31T23:59:59.999999999Z','bytes':'/w=='}"));
  }

  /** These cannot be stored, but have all their data in a topic. */
  static Stream<Arguments> outputs() {
    return Stream.of(
        Arguments.of(Object.class, new Closed(10), "{'cents':10}"),
        Arguments.of(Map.class, Map.of("a", List.of(1L, new Closed(10))), "{'a':[1,{'cents':10}]}"),
        Arguments.of(Tags.class, new Tags(), "['a']"),
        Arguments.of(View.class, new View(5, 0), "{'cents':5}"),
        Arguments.of(
            Loose.class,
            new Loose(new TreeSet<>(Set.of("b", "a")), new TreeMap<>(Map.of("a", 1L))),
            "{'set':['a','b'],'map':{'a':1}}"));
  }

  private static String text(byte[] json) {
    return new String(json, UTF_8).replace('"', '\'');
  }

  private static byte[] stored(String json) {
    return ("\1" + json.replace('\'', '"')).getBytes(UTF_8);
  }

  private static ValueCodec codec(Class<?> type) {
    return new Codecs("job", Map.of()).of("state", Json.serde(type), null);
  }

  private static <T> String asKey(Serde<T> serde, T key) {
    return text(Topic.of("t", serde, Serdes.String()).spec().encodeKey(new RecordHeaders(), key));
  }

  @ParameterizedTest
  @MethodSource({"values", "outputs"})
  <T> void aTopicGetsTheSameBytes(Class<T> type, T value, String json) {
    assertThat(text(Json.serde(type).serializer().serialize("t", value))).isEqualTo(json);
    assertThat(asKey(Json.serde(type), value)).isEqualTo(json);
  }

  @ParameterizedTest
  @MethodSource("values")
  void stateOpensAndIsWrittenTheSame(Class<?> type, Object value, String json) {
    ValueCodec codec = codec(type);

    assertThat(codec.encode(value)).isEqualTo(stored(json));
    assertThat(codec.encode(codec.decode(stored(json)))).isEqualTo(stored(json));
  }

  @Test
  void stateThatWasWrittenWithoutItsPrivateFieldsOrItsOrderOpens() {
    assertThat(((Hidden) codec(Hidden.class).decode(stored("{}"))).total).isZero();
    assertThat(codec(Loose.class).decode(stored("{'set':['a','b'],'map':{'a':1}}")))
        .isEqualTo(new Loose(Set.of("a", "b"), Map.of("a", 1L)));
  }

  @Test
  void aKeyOfASubclassThatEqualsItsBaseHasTheBytesOfItsBase() {
    assertThat(asKey(Json.serde(Point.class), new LabelledPoint())).isEqualTo("{'x':1}");
  }
}
