package dev.semel.cli;

import dev.semel.cli.topic.Tail;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

@Command(
    name = "tail",
    description = "Print a topic's committed records as JSON Lines.",
    sortOptions = false)
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class TailCommand implements Runnable {
  @ParentCommand Main semel;

  @Parameters(paramLabel = "TOPIC", description = "The topic, read from its beginning.")
  String topic;

  @Option(names = "--to-end", description = "Stop at the present end instead of following.")
  boolean toEnd;

  @Mixin KafkaOptions kafka;

  /**
   * Leaves signals to the JVM: there is nothing to clean up, and a blocked write ignores
   * interrupts.
   */
  @Override
  public void run() {
    try (Tail tail = new Tail(kafka.toSettings(), topic)) {
      if (!toEnd) {
        tail.follow(semel.out()::lines);
      } else if (!tail.toEnd(semel.out()::lines)) {
        semel.note(
            "A transaction is still open in " + topic + "; records behind it are not shown.");
      }
    }
  }
}
