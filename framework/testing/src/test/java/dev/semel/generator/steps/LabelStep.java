package dev.semel.generator.steps;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.Flow;
import dev.semel.generator.Item;
import dev.semel.generator.Labels;
import dev.semel.generator.Meaning;
import dev.semel.generator.Step;
import dev.semel.generator.Values;
import dev.semel.generator.Wiring;

/** Sets a header and the timestamp. */
record LabelStep() implements Step {
  @Override
  public Flow<String, String> build(Wiring at) {
    return at.guarded(
            at.in()
                .setHeader(
                    Labels.HEADER, value -> header(at.name, at.checked(value)).getBytes(UTF_8)))
        .setTimestamp(value -> Values.EPOCH + timestamp(at.name, value));
  }

  @Override
  public void accept(Meaning at, Item item) {
    String value = at.checked(item.value());
    at.emit(
        item.withLabels(
            new Labels(
                header(at.name, value), timestamp(at.name, value), item.labels().undated())));
  }

  private static String header(String name, String value) {
    return "h" + Values.pick(name, value, 10);
  }

  private static long timestamp(String name, String value) {
    return Values.pick(name, value, 1_000);
  }
}
