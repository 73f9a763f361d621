package dev.semel.generator.steps;

import dev.semel.Flow;
import dev.semel.generator.Item;
import dev.semel.generator.Labels;
import dev.semel.generator.Meaning;
import dev.semel.generator.Values;
import dev.semel.generator.Wiring;
import dev.semel.window.Join;
import java.util.List;
import java.util.function.BiFunction;

/** What the joins of two streams have in common. */
final class Pairs {
  static final String LEFT = "left";
  static final String RIGHT = "right";

  private Pairs() {}

  static BiFunction<String, String, String> function(Wiring at) {
    return (own, other) -> at.checked(Values.of(at.name, own, other));
  }

  static Flow<String, String> build(Wiring at, Join join, boolean left) {
    BiFunction<String, String, String> pair = function(at);
    return at.guarded(
        left ? at.in().leftJoin(at.other(), join, pair) : at.in().join(at.other(), join, pair));
  }

  static void store(Meaning at, String side, Item item) {
    at.append(List.of(side, item.key()), item);
  }

  static List<Item> stored(Meaning at, String side, String key) {
    return at.list(List.of(side, key));
  }

  /** Pairs have no order. Each is as far behind as either of its records was. */
  static void emit(Meaning at, Item left, Item right) {
    long time = Math.max(left.time(), right.time());
    long greater = Math.max(left.watermark(), right.watermark());
    long watermark = greater > time ? greater : Item.ON_TIME;
    at.forEither(
        () ->
            at.emit(
                unordered(
                    at,
                    left.key(),
                    at.checked(Values.of(at.name, left.value(), right.value())),
                    time,
                    watermark)));
  }

  static Item unordered(Meaning at, String key, String value, long time, long watermark) {
    return new Item(key, value, time, watermark, Labels.NONE, at.newStrand(), false);
  }
}
