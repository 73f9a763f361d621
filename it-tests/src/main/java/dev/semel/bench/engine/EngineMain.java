package dev.semel.bench.engine;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.semel.harness.Jvm;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.slf4j.LoggerFactory;

/** The process of one run. It takes a {@link Launch} as JSON, and stops when its stdin closes. */
public final class EngineMain {
  /** Starts a job in this JVM. Closing the result stops it. */
  interface Starter {
    AutoCloseable start(Launch launch, Consumer<Throwable> onFailure) throws Exception;
  }

  private EngineMain() {}

  public static void main(String[] args) {
    run(args, (launch, onFailure) -> launch.engine().start(launch, onFailure));
  }

  static void run(String[] args, Starter starter) {
    try {
      ObjectMapper json = new ObjectMapper();
      Launch launch = json.readValue(args[0], Launch.class);
      Supplier<HeapUse> heap = HeapUse.watch();
      try (AutoCloseable running = starter.start(launch, EngineMain::fail)) {
        Jvm.awaitStopSignal();
        json.writeValue(launch.heapFile().toFile(), heap.get());
      }
    } catch (Exception e) {
      fail(e);
    }
    System.exit(0);
  }

  private static void fail(Throwable failure) {
    LoggerFactory.getLogger(EngineMain.class).error("The engine failed.", failure);
    System.exit(1);
  }
}
