package dev.semel.cli;

import dev.semel.Pipeline;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/**
 * The arguments of every command that loads a pipeline's code. Use it as a picocli {@code @Mixin}.
 */
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class PipelineOptions {
  @Parameters(paramLabel = "NAME", description = "The pipeline's name.")
  String name;

  @Option(
      names = "--jar",
      paramLabel = "FILE",
      description = "The topology jar. Default: the bundled examples.")
  @Nullable Path jar;

  Pipeline load() {
    TopologyJars jars = jar == null ? TopologyJars.bundled() : TopologyJars.of(jar);
    // Kafka's clients look here for the classes that settings name, such as interceptors.
    Thread.currentThread().setContextClassLoader(jars.loader());
    return jars.find(name);
  }
}
