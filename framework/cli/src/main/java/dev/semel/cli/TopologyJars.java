package dev.semel.cli;

import dev.semel.ParameterizedProvider;
import dev.semel.Params;
import dev.semel.Pipeline;
import dev.semel.PipelineProvider;
import dev.semel.SemelException;
import dev.semel.cli.text.Causes;
import dev.semel.cli.text.FileErrors;
import dev.semel.cli.text.Printable;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Jars of pipelines, and the class loader that serves them for the rest of the process. Semel and
 * the libraries that it brings come from the command, whatever a jar has of them, but for the AWS
 * SDK.
 */
final class TopologyJars {
  /** The system property that names the directory of the bundled examples. */
  static final String EXAMPLES = "semel.examples";

  private final String description;
  private final ClassLoader loader;

  private TopologyJars(String description, List<Path> jars) {
    this.description = description;
    List<URL> urls = new ArrayList<>();
    for (Path jar : jars) {
      // The class loader would pass over a missing or broken jar in silence.
      try (JarFile checked = new JarFile(jar.toFile())) {
        urls.add(jar.toUri().toURL());
      } catch (IOException e) {
        throw new SemelException(
            "Cannot read the jar " + jar + ": " + FileErrors.reason(e) + ".", e);
      }
    }
    this.loader =
        new URLClassLoader(
            urls.toArray(new URL[0]), new WithoutAwsSdk(TopologyJars.class.getClassLoader()));
  }

  static TopologyJars of(Path jar) {
    return new TopologyJars("the jar " + jar, List.of(jar));
  }

  static TopologyJars bundled() {
    String directory = System.getProperty(EXAMPLES);
    if (directory == null) {
      throw new SemelException("The examples are not installed. Use bin/semel, or give --jar.");
    }
    try (Stream<Path> files = Files.list(Path.of(directory))) {
      return new TopologyJars(
          "the bundled examples",
          files.filter(f -> f.toString().endsWith(".jar")).sorted().toList());
    } catch (IOException e) {
      throw new SemelException(
          "Cannot read the examples in " + directory + ": " + FileErrors.reason(e) + ".", e);
    }
  }

  ClassLoader loader() {
    return loader;
  }

  Pipeline find(String name, Map<String, String> given, Consumer<String> remarks) {
    Map<String, Pipeline> pipelines = new TreeMap<>();
    List<String> undescribed = new ArrayList<>();
    try {
      for (PipelineProvider provider : ServiceLoader.load(PipelineProvider.class, loader)) {
        Params params = Params.of(given);
        Pipeline pipeline = describe(provider, params, undescribed);
        if (pipeline != null && pipelines.put(pipeline.name(), pipeline) != null) {
          throw new SemelException(
              "There are two pipelines named " + pipeline.name() + " in " + description + ".");
        }
        if (pipeline != null && pipeline.name().equals(name) && !params.unread().isEmpty()) {
          remarks.accept(
              "The pipeline %s has no use for --param %s."
                  .formatted(name, String.join(", ", params.unread())));
        }
      }
    } catch (ServiceConfigurationError | LinkageError e) {
      throw new SemelException(
          "Cannot load the pipelines of " + description + ": " + e + ". " + Causes.describe(e), e);
    }
    Pipeline found = pipelines.get(name);
    if (found == null) {
      throw new SemelException(
          "There is no pipeline named %s in %s.%s%s"
              .formatted(
                  Printable.quoted(name),
                  description,
                  !pipelines.isEmpty()
                      ? " Choose from: " + String.join(", ", pipelines.keySet()) + "."
                      : undescribed.isEmpty()
                          ? " List its providers in META-INF/services/dev.semel.PipelineProvider."
                          : "",
                  String.join("", undescribed)));
    }
    return found;
  }

  /** Returns null, and notes why, if the provider refuses its parameters. It may be another's. */
  private static @Nullable Pipeline describe(
      PipelineProvider provider, Params params, List<String> undescribed) {
    try {
      return provider instanceof ParameterizedProvider taker
          ? taker.pipeline(params)
          : provider.pipeline();
    } catch (SemelException e) {
      if (!(provider instanceof ParameterizedProvider)) {
        throw e;
      }
      undescribed.add(
          " It may be that of the provider %s, which could not describe it. %s"
              .formatted(provider.getClass().getSimpleName(), e.getMessage()));
      return null;
    } catch (RuntimeException e) {
      throw new ProviderFailure(provider, e);
    }
  }

  /** An author's provider threw, so its stack is worth showing. */
  static final class ProviderFailure extends RuntimeException {
    private static final long serialVersionUID = 1L;

    ProviderFailure(PipelineProvider provider, RuntimeException cause) {
      super(provider.getClass().getName() + " could not describe its pipeline: " + cause, cause);
    }
  }
}
