package dev.semel;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.kafka.ClientVersion;
import dev.semel.internal.loop.ContextLoader;
import dev.semel.internal.micrometer.InstanceMeters;
import dev.semel.internal.settings.EnvironmentSettings;
import dev.semel.internal.settings.Settings;
import dev.semel.internal.startup.StartedInstance;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;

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

  Startup(Pipeline pipeline) {
    ClientVersion.check();
    this.pipeline = pipeline;
  }

  /** Adds settings, as {@link Semel#start} takes them. */
  public Startup settings(Map<String, ?> more) {
    Settings.override(settings, more);
    return this;
  }

  /**
   * Adds the environment variables that begin with a prefix. With {@code LEDGER_}, the variable
   * {@code LEDGER_STATE_DIR} is the setting {@code state.dir}.
   *
   * @throws SemelException if one of them names no setting
   */
  public Startup environment(String prefix) {
    return settings(EnvironmentSettings.of(System.getenv(), prefix));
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

  /** Starts an instance, as {@link Semel#start} does. */
  public Running start() {
    return start(CALLERS.getCallerClass());
  }

  Running start(Class<?> caller) {
    return new Running(
        ContextLoader.forCaller(caller)
            .call(() -> StartedInstance.start(pipeline.plan(), Settings.of(settings), publisher)));
  }
}
