package dev.semel.internal.sim;

import dev.semel.internal.plan.Plan;
import dev.semel.internal.settings.ClientSettings;
import dev.semel.internal.settings.Settings;
import dev.semel.internal.sim.database.ModelDatabase;
import dev.semel.internal.sim.kafka.ModelKafka;
import dev.semel.internal.sim.world.World;
import java.util.function.Consumer;

/**
 * What all hosts of one simulation share.
 *
 * @param budgetBytes may be far below what the settings allow, to make caches evict
 * @param onFailure hears of whatever stops an instance
 */
record Site(
    World world,
    ModelKafka kafka,
    ModelDatabase database,
    Release release,
    Settings settings,
    ClientSettings clientSettings,
    long budgetBytes,
    Closing closing,
    Consumer<Throwable> onFailure) {
  Plan plan() {
    return release.plan;
  }

  /** The version that hosts start, and whether they are kept down so that it can change. */
  static final class Release {
    Plan plan;
    boolean stopped;

    Release(Plan plan) {
      this.plan = plan;
    }
  }

  /** Whether the test has ended its input, and whether the run to the end has got there. */
  static final class Closing {
    boolean begun;
    boolean done;
  }
}
