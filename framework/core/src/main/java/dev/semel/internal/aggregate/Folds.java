package dev.semel.internal.aggregate;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.internal.copy.Copies;
import dev.semel.internal.key.Texts;
import dev.semel.internal.state.Format;
import dev.semel.internal.state.Immutability;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.jspecify.annotations.Nullable;

/** The built-in aggregates whose accumulator is more than a number. Each changes it in place. */
@SuppressWarnings("unchecked") // Each fold gets back only the accumulators that it made.
public final class Folds {
  /** No UTF-8 has this byte. */
  private static final byte NOT_UTF_8 = (byte) 0xFF;

  /** So many values are merged by a sort, which is faster than inserting each. */
  private static final int SORTED_FROM = 64;

  private Folds() {}

  /** The accumulator is a list of the two others'. */
  public static Fold pair(
      Fold first,
      Fold second,
      BiFunction<@Nullable Object, @Nullable Object, @Nullable Object> combine) {
    BinaryOperator<Object> merger =
        (into, other) -> {
          List<Object> own = (List<Object>) into;
          own.set(0, first.merge(own.get(0), ((List<Object>) other).get(0)));
          own.set(1, second.merge(own.get(1), ((List<Object>) other).get(1)));
          return own;
        };
    return new Fold(
        new ListSerde(index -> index == 0 ? first.serde() : second.serde(), ArrayList::new, true),
        new ArrayList<>(List.of(first.initial(), second.initial())),
        (accumulator, value) -> {
          List<Object> own = (List<Object>) accumulator;
          own.set(0, first.add(own.get(0), value));
          own.set(1, second.add(own.get(1), value));
          return own;
        },
        first.merger() == null || second.merger() == null ? null : merger,
        accumulator -> {
          List<Object> own = (List<Object>) accumulator;
          return combine.apply(
              first.finisher().apply(own.get(0)), second.finisher().apply(own.get(1)));
        },
        accumulator -> {
          List<Object> own = (List<Object>) accumulator;
          return first.exposes().test(own.get(0)) || second.exposes().test(own.get(1));
        },
        Stream.concat(
                first.parts().stream().map(part -> part.inPair(0)),
                second.parts().stream().map(part -> part.inPair(1)))
            .toList(),
        accumulator -> {
          List<Object> own = (List<Object>) accumulator;
          return first.fits().test(own.get(0)) && second.fits().test(own.get(1));
        });
  }

  /** The accumulator is the greatest values, greatest first. */
  public static Fold top(int n, Comparator<?> order, Serde<?> values) {
    return ofValues(new Choice.Top(n, (Comparator<Object>) order), values);
  }

  /** The accumulator is the values that tie. */
  public static Fold allGreatest(ToLongFunction<Object> number, Serde<?> values) {
    return ofValues(new Choice.Ties(number), values);
  }

  /** The accumulator is a choice of the values, so a merge is adding one's to the other. */
  private static Fold ofValues(Choice choice, Serde<?> values) {
    ListSerde elements = new ListSerde(index -> values, ArrayList::new, false);
    return Fold.hiding(
            new BagSerde(elements),
            new Bag(new ArrayList<>()),
            (accumulator, value) -> {
              choice.add(
                  ((Bag) accumulator).list(),
                  Objects.requireNonNull(value, "A tombstone has no rank"));
              return accumulator;
            },
            (into, other) -> {
              List<Object> chosen = ((Bag) into).list();
              List<Object> more = ((Bag) other).requireWhole().list();
              if (more.size() < SORTED_FROM) {
                more.forEach(value -> choice.add(chosen, value));
              } else {
                more.forEach(value -> chosen.add(Copies.of(value)));
                choice.choose(chosen);
              }
              return into;
            },
            accumulator -> List.copyOf(((Bag) accumulator).requireWhole().own))
        .exposingIf(accumulator -> !Immutability.holdsForEach(((Bag) accumulator).own))
        .growing(elements, choice);
  }

  /** The accumulator is the set of ids. */
  public static Fold distinctCount(Function<@Nullable Object, @Nullable String> idOf) {
    Serde<String> ids =
        new Format.Extension<>(
            Serdes.String(), (topic, id) -> encodeId(id), (topic, bytes) -> decodeId(bytes));
    ListSerde elements = new ListSerde(index -> ids, LinkedHashSet::new, false);
    return Fold.hiding(
            new BagSerde(elements),
            new Bag(new LinkedHashSet<>()),
            (accumulator, value) -> {
              String id = idOf.apply(value);
              if (id != null) {
                ((Bag) accumulator).addId(id);
              }
              return accumulator;
            },
            (into, other) -> {
              Bag more = ((Bag) other).requireWhole();
              more.own.forEach(((Bag) into)::addId);
              ((Bag) into).elsewhere += more.elsewhere;
              return into;
            },
            accumulator -> ((Bag) accumulator).size())
        .growing(elements, null);
  }

  /** UTF-8 would turn each half of a surrogate pair that stands alone into a question mark. */
  public static byte[] encodeId(String id) {
    if (Texts.wellFormed(id)) {
      return id.getBytes(UTF_8);
    }
    ByteBuffer chars = ByteBuffer.allocate(1 + Character.BYTES * id.length()).put(NOT_UTF_8);
    chars.asCharBuffer().put(id);
    return chars.array();
  }

  private static String decodeId(byte[] bytes) {
    return bytes.length > 0 && bytes[0] == NOT_UTF_8
        ? ByteBuffer.wrap(bytes, 1, bytes.length - 1).asCharBuffer().toString()
        : new String(bytes, UTF_8);
  }
}
