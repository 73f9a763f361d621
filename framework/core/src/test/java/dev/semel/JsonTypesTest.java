package dev.semel;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonTypeName;
import com.fasterxml.jackson.annotation.JsonValue;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A topic gets all of a value's data, and gives it back. */
@SuppressWarnings({"UnusedVariable", "ArrayRecordComponent"}) // Only the serde reads them.
class JsonTypesTest {
  sealed interface Event {}

  record Opened() implements Event {}

  record Closed(long cents) implements Event {}

  sealed interface Odd extends Event {}

  @JsonTypeName("moved")
  record Transfer(Event cause) implements Odd {}

  record Code(@JsonValue String text) implements Odd {}

  enum Signal implements Odd {
    STOP,
    GO {}
  }

  record History(List<Event> all, Map<String, List<Event>> byDay, Optional<Event> last) {}

  static class Animal {
    public String name = "Rex";
  }

  static class Dog extends Animal {
    public int tricks = 3;
  }

  interface Shape {}

  record Circle(int radius) implements Shape {}

  record Drawing(Shape shape, Animal[] models) {}

  static class Account {
    private long total;
  }

  static class Named {
    private final String name = "ada";
    private final Object lock = new Object();
    private transient int scratch = 1;
    private long total;
    private String note = "none";

    public String getName() {
      return name;
    }
  }

  static final class Receipt {
    public final String id;
    private final long cents;

    Receipt(String id, long cents) {
      this.id = id;
      this.cents = cents;
    }
  }

  static class Bomb {
    static {
      if (true) {
        throw new AssertionError("initialized");
      }
    }
  }

  private static <T> String write(Class<T> type, T value) {
    return new String(Json.serde(type).serializer().serialize("t", value), UTF_8);
  }

  private static <T> T read(Class<T> type, String json) {
    return Json.serde(type).deserializer().deserialize("t", json.getBytes(UTF_8));
  }

  @Test
  void aMemberOfASealedTypeHasItsDataAndItsName() {
    assertThat(write(Event.class, new Closed(10))).isEqualTo("{\"@type\":\"Closed\",\"cents\":10}");
    assertThat(write(Event.class, new Transfer(new Opened())))
        .isEqualTo("{\"@type\":\"moved\",\"cause\":{\"@type\":\"Opened\"}}");
    assertThat(read(Event.class, "{\"cents\":10,\"@type\":\"Closed\",\"more\":1}"))
        .isEqualTo(new Closed(10));
  }

  @Test
  void everyKindOfMemberReadsBackWhereverItStands() {
    List<Event> events =
        List.of(
            new Opened(),
            new Closed(1),
            new Transfer(Signal.STOP),
            new Code("x"),
            Signal.STOP,
            Signal.GO);

    for (Event event : events) {
      History history = new History(events, Map.of("monday", events), Optional.of(event));
      assertThat(read(Event.class, write(Event.class, event))).isEqualTo(event);
      assertThat(read(History.class, write(History.class, history))).isEqualTo(history);
    }
  }

  @Test
  void aSubclassHasAllItsFieldsInATopicOfItsBase() {
    String json = write(Animal.class, new Dog());

    assertThat(json)
        .isEqualTo("{\"@subclass\":\"dev.semel.JsonTypesTest$Dog\",\"name\":\"Rex\",\"tricks\":3}");
    assertThat(read(Animal.class, json)).isInstanceOf(Dog.class);
    assertThat(write(Animal.class, new Animal())).isEqualTo("{\"name\":\"Rex\"}");
    assertThat(read(Animal.class, "{}")).isExactlyInstanceOf(Animal.class);
    assertThat(write(Record.class, new Closed(10))).isEqualTo("{\"cents\":10}");
  }

  @Test
  void soHasOneInAField() {
    Drawing drawing = new Drawing(new Circle(2), new Animal[] {new Dog(), new Animal()});

    Drawing copy = read(Drawing.class, write(Drawing.class, drawing));

    assertThat(copy.shape()).isEqualTo(new Circle(2));
    assertThat(copy.models()).hasExactlyElementsOfTypes(Dog.class, Animal.class);
  }

  @Test
  void aValueThatDoesNotNameItsMemberIsBad() {
    assertThatThrownBy(() -> read(Event.class, "{\"cents\":10}"))
        .hasMessageContaining("does not say in \"@type\" which Event it is");
    assertThatThrownBy(() -> read(History.class, "{\"all\":[{\"@type\":\"secret\"}]}"))
        .hasMessageContaining("the field 'all[0]' names a type that is no subtype of Event")
        .hasMessageNotContaining("secret");
  }

  @ParameterizedTest
  @ValueSource(strings = {"java.lang.ProcessBuilder", "dev.semel.JsonTypesTest$Bomb", "a/b", ""})
  void aDocumentCanNameOnlyASubtype(String name) {
    assertThatThrownBy(() -> read(Animal.class, "{\"@subclass\":\"" + name + "\"}"))
        .hasMessageContaining("no subtype of Animal");
  }

  @Test
  void anotherProducersTypeFieldIsUnknownLikeAnyOther() {
    assertThat(read(Animal.class, "{\"@type\":\"Pet\",\"name\":\"Bo\"}").name).isEqualTo("Bo");
  }

  @Test
  void aMapsKeyThatWouldBeWrittenAsItsHashIsRefused() {
    assertThatThrownBy(() -> write(Map.class, Map.of(new Animal(), 1)))
        .hasMessageContaining("a key of the type Animal has no text");
  }

  @Test
  void aPrivateFieldIsWrittenAndRead() {
    assertThat(write(Account.class, new Account())).isEqualTo("{\"total\":0}");
    assertThat(read(Account.class, "{\"total\":20}").total).isEqualTo(20);
    assertThat(write(Receipt.class, new Receipt("r", 5))).isEqualTo("{\"id\":\"r\",\"cents\":5}");
    assertThatThrownBy(() -> read(Account.class, "{\"total\":null}"))
        .hasMessage("the field 'total' is missing or null");
  }

  @Test
  void besideOtherPropertiesOnlyIfItWouldBeLost() {
    Named named = new Named();
    assertThat(write(Named.class, named)).isEqualTo("{\"name\":\"ada\"}");

    named.total = 20;
    named.note = null;
    named.scratch = 2;
    String json = write(Named.class, named);

    assertThat(json).isEqualTo("{\"name\":\"ada\",\"total\":20,\"note\":null}");
    assertThat(read(Named.class, json))
        .usingRecursiveComparison()
        .ignoringFields("lock", "scratch")
        .isEqualTo(named);
  }
}
