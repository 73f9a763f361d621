package dev.semel.cli;

import dev.semel.Pipeline;
import dev.semel.SemelException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/**
 * The arguments of every command that loads a pipeline's code. Use it as a picocli {@code @Mixin}.
 */
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class PipelineOptions {
  private static final Pattern ASSIGNMENT = Pattern.compile("(?s)\\s*([\\w.-]+)\\s*=(.*)");

  @Parameters(index = "0", paramLabel = "NAME", description = "The pipeline's name.")
  String name;

  @Option(
      names = "--jar",
      paramLabel = "FILE",
      description = "The topology jar. Default: the bundled examples.")
  @Nullable Path jar;

  @Option(
      names = "--param",
      paramLabel = "KEY=VALUE",
      description = "A parameter for the pipeline's provider. May be repeated.")
  List<String> assignments = new ArrayList<>();

  /** {@code remarks} hears of parameters that the provider has not asked for. */
  Pipeline load(Consumer<String> remarks) {
    TopologyJars jars = jar == null ? TopologyJars.bundled() : TopologyJars.of(jar);
    // Kafka's clients look here for the classes that settings name, such as interceptors.
    Thread.currentThread().setContextClassLoader(jars.loader());
    return jars.find(name, params(), remarks);
  }

  private Map<String, String> params() {
    Map<String, String> params = new HashMap<>();
    for (String assignment : assignments) {
      Matcher parts = ASSIGNMENT.matcher(assignment);
      if (!parts.matches()) {
        // It is not quoted, since it may have a password.
        throw new SemelException(
            "--param takes KEY=VALUE, with letters, digits, '.', '_' and '-' in the key.");
      }
      params.put(parts.group(1), parts.group(2));
    }
    return params;
  }
}
