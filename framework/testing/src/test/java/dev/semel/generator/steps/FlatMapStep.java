package dev.semel.generator.steps;

import dev.semel.Flow;
import dev.semel.generator.Item;
import dev.semel.generator.Meaning;
import dev.semel.generator.Step;
import dev.semel.generator.Values;
import dev.semel.generator.Wiring;
import java.util.List;
import java.util.stream.IntStream;

/** Makes up to two values of each, by {@code flatMap} or by a processor that fails between them. */
record FlatMapStep(boolean byProcessor) implements Step {
  private static List<String> parts(String name, String value) {
    return IntStream.range(0, Values.pick(name, value, 3))
        .mapToObj(part -> Values.of(name, value, part))
        .toList();
  }

  @Override
  public Flow<String, String> build(Wiring at) {
    return at.guarded(
        byProcessor
            ? at.in()
                .<String>process(
                    (message, context) ->
                        parts(at.name, message.value())
                            .forEach(part -> context.emit(at.checked(part))))
            : at.in().flatMap(value -> parts(at.name, value).stream().map(at::checked).toList()));
  }

  @Override
  public void accept(Meaning at, Item item) {
    parts(at.name, item.value()).forEach(part -> at.emit(item.withValue(at.checked(part))));
  }
}
