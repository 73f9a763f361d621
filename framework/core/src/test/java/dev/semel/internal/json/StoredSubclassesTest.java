package dev.semel.internal.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonAlias;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.semel.Json;
import java.util.List;
import org.apache.kafka.common.serialization.Serde;
import org.junit.jupiter.api.Test;

/** A stored value of a subclass that no start can check loses no field in silence. */
@SuppressWarnings("UnusedVariable") // Only the serde reads them.
class StoredSubclassesTest {
  interface Pet {}

  record Collar(int size) {
    public int getInches() {
      return size / 2;
    }
  }

  record Dog(int tricks, List<Collar> collars) implements Pet {
    public boolean isClever() {
      return tricks > 2;
    }
  }

  record Cat(@JsonIgnoreProperties(ignoreUnknown = true) Collar collar) implements Pet {}

  static class Renamed implements Pet {
    public int skills;
  }

  @JsonIgnoreProperties(ignoreUnknown = true)
  static class Lenient implements Pet {
    public int skills;
  }

  static class WithOldGetter implements Pet {
    public int skills;

    public int getTricks() {
      return skills;
    }
  }

  record RecordWithOldGetter(Integer skills) implements Pet {
    public Integer getTricks() {
      return skills;
    }
  }

  static class Aliased implements Pet {
    @JsonAlias("tricks")
    private int skills;
  }

  @JsonIgnoreProperties("tricks")
  static class Dropped implements Pet {}

  @JsonIgnoreProperties(ignoreUnknown = true)
  record Home(Pet pet, Collar spare) {}

  @JsonTypeInfo(use = JsonTypeInfo.Id.CLASS)
  interface Toy {}

  record Ball(int size) implements Toy {
    public boolean isLarge() {
      return size > 5;
    }
  }

  private static final Serde<Pet> STORED = JsonSerde.forStorage(Json.serde(Pet.class));

  private static String jsonOf(Class<?> subclass, String fields) {
    return "{\"@subclass\":\"" + subclass.getName() + "\"," + fields + "}";
  }

  private static <T> T read(Serde<T> serde, String json) {
    return serde.deserializer().deserialize("t", json.getBytes(UTF_8));
  }

  private static <T> T copy(Serde<T> serde, T value) {
    return serde.deserializer().deserialize("t", serde.serializer().serialize("t", value));
  }

  @Test
  void aFieldThatItsClassNoLongerHasIsAnError() {
    for (Serde<Pet> serde :
        List.of(STORED, JsonSerde.forStorage(Json.serde(Pet.class, new ObjectMapper())))) {
      for (Class<?> type :
          List.of(Renamed.class, Lenient.class, WithOldGetter.class, RecordWithOldGetter.class)) {
        assertThatThrownBy(() -> read(serde, jsonOf(type, "\"tricks\":3")))
            .hasMessageContainingAll(
                type.getSimpleName(),
                "@JsonAlias(\"tricks\")",
                "@JsonIgnoreProperties(\"tricks\")");
      }
    }
  }

  @Test
  void soIsOneInAPartOfTheSubclass() {
    String json = jsonOf(Dog.class, "\"tricks\":3,\"collars\":[{\"width\":1,\"size\":2}]");

    assertThatThrownBy(() -> read(STORED, json)).hasMessageContainingAll("Collar", "width");
    assertThatThrownBy(() -> read(STORED, jsonOf(Cat.class, "\"collar\":{\"size\":2,\"width\":1}")))
        .hasMessageContainingAll("Collar", "width");
  }

  @Test
  void andOneInASubclassThatJacksonNamesByItsClass() {
    Serde<Toy> toys = JsonSerde.forStorage(Json.serde(Toy.class));
    String json = "{\"@class\":\"" + Ball.class.getName() + "\",\"size\":1,\"large\":false%s}";

    assertThat(read(toys, json.formatted(""))).isEqualTo(new Ball(1));
    assertThatThrownBy(() -> read(toys, json.formatted(",\"colour\":2")))
        .hasMessageContainingAll("Ball", "colour");
  }

  @Test
  void theRemediesWork() {
    assertThat(((Aliased) read(STORED, jsonOf(Aliased.class, "\"tricks\":3"))).skills).isEqualTo(3);
    assertThat(read(STORED, jsonOf(Dropped.class, "\"tricks\":3"))).isInstanceOf(Dropped.class);
  }

  @Test
  void aGetterThatOnlyComputesIsNoLostField() {
    Home home = new Home(new Dog(3, List.of(new Collar(4))), new Collar(2));

    assertThat(copy(JsonSerde.forStorage(Json.serde(Home.class)), home)).isEqualTo(home);
    assertThat(copy(JsonSerde.forStorage(Json.serde(Home.class, new ObjectMapper())), home))
        .isEqualTo(home);
    assertThat(copy(STORED, new WithOldGetter())).isInstanceOf(WithOldGetter.class);
  }

  @Test
  void topicsAndDeclaredTypesStillIgnoreUnknownFields() {
    String home = "{\"pet\":" + jsonOf(Renamed.class, "\"skills\":3") + ",\"garden\":1}";

    assertThat(read(Json.serde(Pet.class), jsonOf(Renamed.class, "\"tricks\":3"))).isNotNull();
    assertThat(read(JsonSerde.forStorage(Json.serde(Home.class)), home)).isNotNull();
    assertThat(read(JsonSerde.forStorage(Json.serde(Home.class, new ObjectMapper())), home))
        .isNotNull();
  }
}
