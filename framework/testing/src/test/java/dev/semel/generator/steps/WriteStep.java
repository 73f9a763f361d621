package dev.semel.generator.steps;

import dev.semel.Flow;
import dev.semel.Message;
import dev.semel.Topic;
import dev.semel.generator.Item;
import dev.semel.generator.Labels;
import dev.semel.generator.Meaning;
import dev.semel.generator.Sink;
import dev.semel.generator.Values;
import dev.semel.generator.Wiring;
import java.util.List;
import java.util.stream.Collectors;

/** Writes each value with all that travels with it, by {@code write} or by {@code Flow.route}. */
public record WriteStep(boolean routed) implements Sink {
  private static String show(Message<String, String> message, boolean timed) {
    return message.value() + (timed ? " at " + Values.timeOf(message) : "") + Labels.of(message);
  }

  @Override
  public Flow<String, String> build(Wiring at) {
    Topic<String, String> topic = Values.topic(at.name);
    Flow<String, String> shown =
        at.guarded(at.in().messages().map(message -> at.checked(show(message, at.shape.timed()))));
    if (routed) {
      shown.route(value -> topic);
    } else {
      shown.write(topic);
    }
    return null;
  }

  @Override
  public void accept(Meaning at, Item item) {
    String shown = item.value() + (at.shape().timed() ? " at " + item.time() : "") + item.labels();
    at.write(item.withValue(at.checked(shown)));
  }

  @Override
  public boolean matches(List<Item> expected, List<String> found) {
    return Sink.values(expected).stream().sorted().toList().equals(found.stream().sorted().toList())
        && expected.stream().collect(Collectors.groupingBy(Item::strand)).values().stream()
            .allMatch(strand -> Sink.isSubsequence(Sink.values(strand), found));
  }
}
