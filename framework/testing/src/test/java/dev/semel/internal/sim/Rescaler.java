package dev.semel.internal.sim;

import dev.semel.internal.control.Rescales;
import dev.semel.internal.plan.Stage;
import dev.semel.internal.rescale.Cleanup;
import dev.semel.internal.rescale.Deployed;
import dev.semel.internal.rescale.Rescale;
import dev.semel.internal.sim.kafka.Bandwidth;
import dev.semel.internal.sim.world.Hazards;
import dev.semel.internal.sim.world.SimProcess;
import dev.semel.internal.store.Stores;
import dev.semel.testing.Insider;
import dev.semel.testing.Simulation;
import java.time.Duration;
import java.util.List;
import java.util.function.BiConsumer;

/** Runs {@code semel rescale} in a simulation. */
public final class Rescaler {
  /** Long enough for the markers of a transaction. */
  private static final Duration CALL = Duration.ofMillis(70);

  private final Simulator simulator;

  public Rescaler(Simulation simulation) {
    this.simulator = Insider.simulator(simulation);
  }

  /** Stops the pipeline, runs the commands, and starts it again. */
  public void whileStopped(Runnable commands) {
    simulator.deploy(
        simulator.plan(),
        () -> {
          // A storm may have left a cluster so slow that a command rightly gives up.
          simulator.kafka().bandwidth.setLink(Bandwidth.UNLIMITED, Duration.ZERO);
          simulator.kafka().bandwidth.setQuota(Bandwidth.UNLIMITED);
          commands.run();
        });
  }

  /** Gives each stage that reads only shuffles so many tasks, and returns whether there is one. */
  public boolean rescaleBehindShuffles(int tasks) {
    List<Stage> stages =
        simulator.plan().stages().stream()
            .filter(
                stage ->
                    stage.sources().isEmpty() && !simulator.plan().isOutbox(stage.inputs().get(0)))
            .toList();
    whileStopped(() -> stages.forEach(stage -> rescale(stage.name(), tasks)));
    return !stages.isEmpty();
  }

  /** Gives all sources so many partitions, and rescales the stages that read them with state. */
  public void growSources(int partitions) {
    whileStopped(
        () -> {
          simulator.plan().sources().forEach(topic -> simulator.kafka().grow(topic, partitions));
          simulator.plan().stages().stream()
              .filter(stage -> stage.stateful() && !stage.sources().isEmpty())
              .forEach(stage -> rescale(stage.name(), partitions));
        });
  }

  public void rescale(String stage, int tasks) {
    rescale(stage, tasks, (process, place) -> {});
  }

  /** {@code atEachStep} hears of every call to Kafka, before and after it. */
  public void rescale(String stage, int tasks, BiConsumer<SimProcess, String> atEachStep) {
    new Rescale(simulator.plan(), stage, tasks, connect(atEachStep)).execute(disk(), line -> {});
  }

  public void rehearse(String stage, int tasks) {
    new Rescale(simulator.plan(), stage, tasks, connect()).rehearse(disk(), line -> {});
  }

  public void abort() {
    Cleanup.abort(connect()).execute();
  }

  public void prune() {
    Cleanup.prune(connect()).execute();
  }

  public Rescales rescales() {
    return simulator.command(process -> Hazards.NONE).registry().rescales();
  }

  private static Stores disk() {
    return new Disk().mount(Hazards.NONE, 0);
  }

  private Deployed connect() {
    return connect((process, place) -> {});
  }

  private Deployed connect(BiConsumer<SimProcess, String> atEachStep) {
    return simulator.command(
        process ->
            new Hazards() {
              @Override
              public void pass(String place) {
                // How many batches a read takes is up to the dice, and none changes anything.
                if (!place.startsWith("while reading")) {
                  atEachStep.accept(process, place);
                  if (!place.contains("changes")) {
                    process.stall(CALL);
                  }
                }
              }

              @Override
              public boolean fails(String failure) {
                return false;
              }
            });
  }
}
