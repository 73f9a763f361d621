package dev.semel.internal.metrics;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.Metrics;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** The meters of one instance, from soon after its start until it stops. Thread-safe. */
public final class InstanceMeters implements AutoCloseable {
  private Meter.@Nullable Id registered;
  private boolean closed;

  private InstanceMeters() {}

  /** Registers on a thread of its own, since Micrometer has many classes to load. */
  public static InstanceMeters register(
      String pipeline, String instance, LongSupplier nativeBytes) {
    InstanceMeters meters = new InstanceMeters();
    Thread thread =
        new Thread(
            () -> meters.add(pipeline, instance, nativeBytes), "semel-" + pipeline + "-meters");
    thread.setDaemon(true);
    thread.start();
    return meters;
  }

  private synchronized void add(String pipeline, String instance, LongSupplier nativeBytes) {
    if (closed) {
      return;
    }
    try {
      registered =
          Gauge.builder("semel.state.native.bytes", nativeBytes::getAsLong)
              .description("RocksDB's cached blocks and memtables, for all stores together")
              .tags("pipeline", pipeline, "instance", instance)
              .register(Metrics.globalRegistry)
              .getId();
    } catch (RuntimeException e) {
      LoggerFactory.getLogger(InstanceMeters.class)
          .warn("The pipeline {} runs without metrics: {}", pipeline, e.toString());
    }
  }

  @Override
  public synchronized void close() {
    closed = true;
    if (registered != null) {
      Metrics.globalRegistry.remove(registered);
      registered = null;
    }
  }
}
