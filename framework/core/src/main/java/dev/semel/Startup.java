package dev.semel;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.kafka.ClientVersion;
import dev.semel.internal.loop.ContextLoader;
import dev.semel.internal.micrometer.InstanceMeters;
import dev.semel.internal.operator.Tracing;
import dev.semel.internal.plan.Plan;
import dev.semel.internal.settings.EnvironmentSettings;
import dev.semel.internal.settings.Settings;
import dev.semel.internal.startup.StartedInstance;
import dev.semel.internal.tracing.OpenTelemetryTracing;
import io.micrometer.core.instrument.MeterRegistry;
import io.opentelemetry.api.OpenTelemetry;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * What an instance is to be started with. Later settings replace earlier ones. Not thread-safe.
 *
 * <pre>{@code
 * var running = Semel.configure(pipeline).settings(Map.of("num.workers", 2)).environment("LEDGER_").start();
 * }</pre>
 */
public final class Startup {
  static final StackWalker CALLERS =
      StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);

  private final Pipeline pipeline;
  private final Map<String, Object> settings = new HashMap<>();
  private Consumer<InstanceMeters> publisher = InstanceMeters::registerGlobally;
  private Function<String, Tracing> tracer = name -> OpenTelemetryTracing.global(name);

  Startup(Pipeline pipeline) {
    ClientVersion.check();
    this.pipeline = pipeline;
  }

  /** Adds settings, as {@link Semel#start} takes them. */
  public Startup settings(Map<String, ?> more) {
    return withLoader(() -> Settings.override(settings, more));
  }

  /** Kafka finds classes by name as it first defines its settings. */
  private Startup withLoader(Runnable change) {
    return ContextLoader.forCaller(Startup.class)
        .call(
            () -> {
              change.run();
              return this;
            });
  }

  /**
   * Adds the environment variables that begin with a prefix. With {@code LEDGER_}, the variable
   * {@code LEDGER_STATE_DIR} is the setting {@code state.dir}.
   *
   * @throws SemelException if one of them names no setting
   */
  public Startup environment(String prefix) {
    return withLoader(() -> settings(EnvironmentSettings.of(System.getenv(), prefix)));
  }

  /**
   * Puts the metrics in this registry, in place of Micrometer's global one, until the instance
   * stops.
   */
  public Startup meterRegistry(MeterRegistry registry) {
    requireNonNull(registry, "registry");
    publisher = meters -> meters.register(registry);
    return this;
  }

  /**
   * Has the setting {@code tracing.enabled} make its spans with this, in place of the JVM's global
   * one.
   */
  public Startup openTelemetry(OpenTelemetry telemetry) {
    requireNonNull(telemetry, "telemetry");
    tracer = name -> OpenTelemetryTracing.of(telemetry, name);
    return this;
  }

  /** Starts an instance, as {@link Semel#start} does. */
  public Running start() {
    return start(CALLERS.getCallerClass());
  }

  Running start(Class<?> caller) {
    return new Running(ContextLoader.forCaller(caller).call(this::begin));
  }

  private StartedInstance begin() {
    Plan plan = pipeline.plan();
    Settings checked = Settings.of(settings);
    return StartedInstance.start(
        plan, checked, checked.tracing() ? tracer.apply(plan.pipeline()) : Tracing.NONE, publisher);
  }
}
