package dev.semel.internal.plan;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.sink.SinkSpec;
import java.util.ArrayList;
import java.util.List;

/**
 * A sink's place in a plan.
 *
 * @param sender the step that writes the outbox, whose policies apply to rows that are refused
 * @param receiver the step that stands for the database
 * @param inputs those of the sender's stage
 */
public record Outbox(SinkSpec sink, String topic, Step sender, int receiver, List<String> inputs) {
  static List<Outbox> allOf(List<Stage> stages) {
    List<Outbox> outboxes = new ArrayList<>();
    for (Stage stage : stages) {
      Step first = stage.steps().get(0);
      if (first.work() instanceof Step.Receive receive && receive.shuffle().sink() != null) {
        List<Stage> senders =
            stages.stream().filter(other -> other.sent().contains(receive.shuffle())).toList();
        outboxes.add(
            new Outbox(
                requireNonNull(receive.shuffle().sink()),
                receive.topic().name(),
                senders.get(0).steps().stream()
                    .filter(step -> first.after().contains(step.id()))
                    .findFirst()
                    .orElseThrow(),
                first.id(),
                senders.stream().flatMap(sender -> sender.inputs().stream()).toList()));
      }
    }
    return List.copyOf(outboxes);
  }

  public String name() {
    return sink.name();
  }
}
