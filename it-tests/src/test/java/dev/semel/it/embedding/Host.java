package dev.semel.it.embedding;

import dev.semel.Aggregate;
import dev.semel.Pipeline;
import dev.semel.Running;
import dev.semel.Semel;
import dev.semel.SemelException;
import dev.semel.Topic;
import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.config.ConfigData;
import org.apache.kafka.common.config.provider.ConfigProvider;
import org.apache.kafka.common.serialization.Serdes;

/**
 * A program that embeds Semel. It runs a count to its end twice, and prints how each run went. It
 * never calls exit, so whatever is left running keeps it alive.
 */
public final class Host {
  /** A plug-in that Kafka's clients must find by its name. */
  public static final class Rack implements ConfigProvider {
    @Override
    public ConfigData get(String path) {
      return new ConfigData(Map.of("rack", "left"));
    }

    @Override
    public ConfigData get(String path, Set<String> keys) {
      return get(path);
    }

    @Override
    public void configure(Map<String, ?> configs) {}

    @Override
    public void close() {}
  }

  private Host() {}

  /** Takes the broker, the pipeline's name, a state directory, and what the context loader sees. */
  public static void main(String[] arguments) throws Exception {
    ClassLoader context = contextLoader(arguments[3]);
    Thread.currentThread().setContextClassLoader(context);
    String name = arguments[1];
    Pipeline job = Pipeline.named(name);
    job.read(Topic.of(name + "-in", Serdes.String(), Serdes.String()))
        .aggregate("count", Aggregate.count())
        .write(Topic.json(name + "-out", Long.class));
    Map<String, Object> settings =
        Map.of(
            "bootstrap.servers",
            arguments[0],
            "state.dir",
            arguments[2],
            "http.listen",
            "0",
            "run.to.end",
            true,
            "connect.timeout.ms",
            60_000,
            "shutdown.timeout.ms",
            30_000,
            "config.providers",
            "own",
            "config.providers.own.class",
            Rack.class.getName(),
            "client.rack",
            "${own:any:rack}");
    for (int run = 0; run < 2; run++) {
      try (Running running = Semel.start(job, settings)) {
        running.await();
        System.out.println("It ran.");
      } catch (SemelException e) {
        System.out.println("It stopped: " + e.getMessage());
      }
      if (!context.equals(Thread.currentThread().getContextClassLoader())) {
        throw new AssertionError("The context class loader has changed.");
      }
    }
  }

  private static ClassLoader contextLoader(String sees) throws Exception {
    List<URL> copies = new ArrayList<>();
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      copies.add(Path.of(entry).toUri().toURL());
    }
    return switch (sees) {
      case "nothing" -> ClassLoader.getPlatformClassLoader();
      case "copies" ->
          new URLClassLoader(copies.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
      default -> ClassLoader.getSystemClassLoader();
    };
  }
}
