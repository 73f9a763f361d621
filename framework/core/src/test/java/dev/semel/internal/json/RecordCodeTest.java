package dev.semel.internal.json;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.core.type.TypeReference;
import dev.semel.Json;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.apache.kafka.common.serialization.Serde;
import org.junit.jupiter.api.Test;

/** Every stored value that its class's own code would change is refused, however late it comes. */
@SuppressWarnings({"ArrayRecordComponent", "SelfAssignment"}) // Authors write such records.
class RecordCodeTest {
  record Capped(long cents) {
    @Override
    public long cents() {
      return Math.min(cents, 100);
    }
  }

  record Taxed(String name, double rate, long cents) {
    Taxed {
      cents += cents > 100 ? 1 : 0;
    }
  }

  record Swapped(int left, int right) {
    Swapped(int left, int right) {
      this.left = right;
      this.right = left;
    }
  }

  record Crossed(int left, int right) {
    @Override
    public int left() {
      return right;
    }
  }

  record Reversed(List<Long> items) {
    Reversed {
      Collections.reverse(items);
    }
  }

  record Outer(List<Capped> all) {}

  record Diverted(long cents) {
    @JsonProperty("cents")
    long rounded() {
      return cents / 10 * 10;
    }
  }

  static final class Doubled {
    public final long cents;

    Doubled(@JsonProperty("cents") long cents) {
      this.cents = 2 * cents;
    }
  }

  static class Marked extends ArrayList<Long> {
    int mark = 1;
  }

  record Wide(long a, double b, float c, boolean d, String e, int[] f, List<Long> g, char h) {}

  record Checked(String name, BigDecimal amount, int count, boolean open) {
    Checked {
      name = Objects.requireNonNull(name).trim();
    }
  }

  private static <T> void assertRefusedLate(Serde<T> given, T sound, T changed, String why) {
    Serde<T> serde = JsonSerde.forStorage(given);
    for (int i = 0; i < 100; i++) {
      serde.serializer().serialize("t", sound);
    }
    assertThatThrownBy(() -> serde.serializer().serialize("t", changed)).hasMessageContaining(why);
    assertThat(serde.serializer().serialize("t", sound)).isNotEmpty();
  }

  @Test
  void anAccessor() {
    assertRefusedLate(Json.serde(Capped.class), new Capped(1), new Capped(101), "Capped.cents");
    assertRefusedLate(
        Json.serde(Crossed.class), new Crossed(1, 1), new Crossed(1, 2), "Crossed.left");
  }

  @Test
  void aConstructor() {
    assertRefusedLate(
        Json.serde(Taxed.class), new Taxed("a", 1, 1), new Taxed("a", 1, 101), "Taxed.cents");
    assertRefusedLate(
        Json.serde(Swapped.class), new Swapped(1, 1), new Swapped(1, 2), "Swapped.left");
  }

  @Test
  void aConstructorThatChangesItsArgumentInPlace() {
    Reversed two = new Reversed(new ArrayList<>(List.of(1L, 2L)));

    assertRefusedLate(
        Json.serde(Reversed.class), new Reversed(new ArrayList<>()), two, "Reversed.items");
    assertThat(two.items()).containsExactly(2L, 1L);
  }

  @Test
  void aRecordInsideAnother() {
    assertRefusedLate(
        Json.serde(Outer.class),
        new Outer(List.of(new Capped(1))),
        new Outer(List.of(new Capped(101))),
        "Capped.cents");
  }

  @Test
  void codeThatAnAnnotationPutsInBetween() {
    assertRefusedLate(
        Json.serde(Diverted.class), new Diverted(10), new Diverted(11), "Diverted.cents");
    assertRefusedLate(Json.serde(Doubled.class), new Doubled(0), new Doubled(1), "Doubled.cents");
  }

  @Test
  void aListOfTheAuthorsOwnClass() {
    assertRefusedLate(
        Json.serde(new TypeReference<List<Long>>() {}), List.of(), new Marked(), "Marked");
    assertRefusedLate(
        Json.serde(Wide.class),
        new Wide(0, 0, 0, true, "", null, List.of(), 'a'),
        new Wide(0, 0, 0, true, "", null, new Marked(), 'a'),
        "Wide.g");
  }

  @Test
  void aConstructorThatOnlyChecksOrTidiesIsNoLoss() {
    Serde<Checked> serde = JsonSerde.forStorage(Json.serde(Checked.class));
    Checked value = new Checked(" a ", new BigDecimal("1.50"), 1, true);

    assertThat(serde.deserializer().deserialize("t", serde.serializer().serialize("t", value)))
        .isEqualTo(value);
  }

  record Guarded(long cents, String name, List<Long> items, Set<Long> ids, List<Long> more) {
    Guarded {
      if (cents < 0 || name.isBlank()) {
        throw new IllegalArgumentException("Not an amount: " + cents);
      }
      if (more == null) {
        throw new IllegalArgumentException();
      }
      name = Objects.requireNonNull(name, "name");
      Objects.requireNonNull(ids);
      items = List.copyOf(items);
      ids = Set.copyOf(ids);
    }
  }

  record Emptied(long cents, List<Long> items) {
    Emptied {
      items = cents > 100 ? List.of() : List.copyOf(items);
    }
  }

  record Mixed(List<Long> left, List<Long> right) {
    Mixed {
      left = List.copyOf(right);
    }
  }

  record Cleared(List<Long> items) {
    Cleared {
      Objects.requireNonNull(items).clear();
    }
  }

  record Counted(int count) {
    Counted {
      count++;
    }
  }

  record Skipping(int count) {
    Skipping(int count) {
      this.count = count > 100 ? 0 : count;
    }
  }

  private static boolean isProven(Class<?> type) {
    Mapping mapping = Mapping.STANDARD.stored();
    return new Declaration(mapping.mapper.constructType(type), mapping).provesRoundTrip();
  }

  @Test
  void onlyARecordWhoseCodeCannotChangeItIsSparedTheCheck() {
    assertThat(List.of(Wide.class, Guarded.class)).allMatch(RecordCodeTest::isProven);
    assertThat(List.of(Emptied.class, Mixed.class, Cleared.class, Counted.class, Skipping.class))
        .noneMatch(RecordCodeTest::isProven);
  }
}
