package dev.semel.internal.sim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Pipeline;
import dev.semel.internal.plan.PlanAccess;
import dev.semel.internal.settings.ClientSettings;
import dev.semel.internal.settings.Settings;
import dev.semel.internal.sim.database.ModelDatabase;
import dev.semel.internal.sim.kafka.ModelKafka;
import dev.semel.internal.sim.world.Hazards;
import dev.semel.internal.sim.world.SimProcess;
import dev.semel.internal.sim.world.World;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongConsumer;
import org.apache.kafka.common.header.Header;

/**
 * Under the consumer protocol, a commit stalls for longer than its hand-over waits. A third member
 * joins meanwhile, so the first has more to hand over and keeps its epoch. The broker would then
 * take the stalled offsets after the new owner's. Random faults find this once in 25,000 seeds.
 */
public final class HandOverScenario implements LongConsumer {
  private static final int PARTITIONS = 12;

  /** Also the longest that a hand-over waits. */
  private static final Duration TRANSACTION_TIMEOUT = Duration.ofSeconds(4);

  @Override
  public void accept(long seed) {
    World world = new World(seed);
    List<Throwable> failures = new ArrayList<>();
    Site site = site(world, failures);
    var armed = new AtomicBoolean();
    new Host(site, "A", 1, (host, process) -> stallOnce(armed, process)).start();
    world.run(Duration.ofSeconds(3));

    armed.set(true);
    // The last partition is among the first to move.
    site.kafka()
        .logs(Scenario.RAW.name())
        .get(PARTITIONS - 1)
        .append(world.millis(), null, new byte[] {'1'}, new Header[0]);
    // By timers, since a run does not return while a thread stalls inside it.
    world.after(Duration.ofSeconds(1), new Host(site, "B", 1, (host, p) -> Hazards.NONE)::start);
    world.after(Duration.ofSeconds(2), new Host(site, "C", 1, (host, p) -> Hazards.NONE)::start);
    world.run(Duration.ofSeconds(30));

    String run = "Simulation with the seed " + seed + "\n" + world.trace();
    assertThat(armed).as(run).isFalse();
    assertThat(failures).as(run).isEmpty();
    assertThat(
            site.kafka().logs(Scenario.COPIES.name()).stream()
                .mapToInt(log -> Simulator.committed(log).size())
                .sum())
        .as(run)
        .isOne();
  }

  private static Site site(World world, List<Throwable> failures) {
    Pipeline pipeline = Pipeline.named("job");
    pipeline.read(Scenario.RAW).write(Scenario.COPIES);
    Settings settings =
        Settings.of(
            Map.of(
                "bootstrap.servers", "simulator:9092",
                "group.protocol", "consumer",
                "transaction.timeout.ms", (int) TRANSACTION_TIMEOUT.toMillis()));
    ModelKafka kafka = new ModelKafka(world, /* classicProtocol= */ false);
    kafka.create(Scenario.RAW.name(), PARTITIONS, Map.of());
    return new Site(
        world,
        kafka,
        new ModelDatabase(world),
        new Site.Release(PlanAccess.planOf(pipeline)),
        settings,
        new ClientSettings(settings),
        settings.stateMemoryBytes(),
        new Site.Closing(),
        failures::add);
  }

  private static Hazards stallOnce(AtomicBoolean armed, SimProcess process) {
    return new Hazards() {
      @Override
      public void pass(String place) {
        if (place.equals("before it sends offsets") && armed.getAndSet(false)) {
          process.stall(TRANSACTION_TIMEOUT.plusSeconds(3));
        }
        process.proceed();
      }

      @Override
      public boolean fails(String failure) {
        return false;
      }
    };
  }
}
