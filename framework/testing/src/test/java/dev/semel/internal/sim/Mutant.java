package dev.semel.internal.sim;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.ToolProvider;

/** A copy of Semel with one source file edited, in a class loader of its own. */
final class Mutant implements AutoCloseable {
  private static final Path ROOT = Path.of(System.getProperty("semel.root"));
  private static final String CLASS_PATH =
      System.getProperty("surefire.test.class.path", System.getProperty("java.class.path"));

  private final URLClassLoader loader;

  /** {@code edits} alternates a piece of code, which must stand there once, and its replacement. */
  Mutant(Path scratch, String className, List<String> edits) throws IOException {
    Path file = sourceOf(className);
    String source = Files.readString(file);
    for (int i = 0; i < edits.size(); i += 2) {
      Matcher place = anySpacing(edits.get(i)).matcher(source);
      assertThat(place.results()).as("places in %s with: %s", file, edits.get(i)).hasSize(1);
      source = place.replaceFirst(Matcher.quoteReplacement(edits.get(i + 1)));
    }
    Path edited = Files.writeString(scratch.resolve(file.getFileName()), source);
    int status =
        ToolProvider.getSystemJavaCompiler()
            .run(
                null,
                null,
                null,
                "-proc:none",
                "-nowarn",
                "-encoding",
                "UTF-8",
                "-cp",
                CLASS_PATH,
                "-d",
                scratch.toString(),
                edited.toString());
    assertThat(status).as("the compiler's exit status").isZero();

    List<URL> urls = new ArrayList<>(List.of(scratch.toUri().toURL()));
    for (String entry : CLASS_PATH.split(File.pathSeparator, -1)) {
      if (!entry.isEmpty()) {
        urls.add(Path.of(entry).toUri().toURL());
      }
    }
    loader =
        new URLClassLoader(urls.toArray(URL[]::new), getClass().getClassLoader()) {
          @Override
          protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (!name.startsWith("dev.semel.")) {
              return super.loadClass(name, resolve);
            }
            Class<?> loaded = findLoadedClass(name);
            return loaded != null ? loaded : findClass(name);
          }
        };
  }

  /** Finds a class of the runtime or the simulator by its simple name, in whichever package. */
  private static Path sourceOf(String className) throws IOException {
    List<Path> found = new ArrayList<>();
    for (String module : List.of("core", "testing")) {
      try (Stream<Path> files =
          Files.walk(ROOT.resolve("framework/" + module + "/src/main/java/dev/semel/internal"))) {
        files.filter(file -> file.endsWith(className + ".java")).forEach(found::add);
      }
    }
    assertThat(found).as("sources of %s", className).hasSize(1);
    return found.get(0);
  }

  private static Pattern anySpacing(String code) {
    return Pattern.compile(
        Pattern.compile("\\w+|\\S")
            .matcher(code)
            .results()
            .map(token -> Pattern.quote(token.group()))
            .collect(Collectors.joining("\\s*")));
  }

  LongConsumer scenario(Class<? extends LongConsumer> type) throws ReflectiveOperationException {
    return (LongConsumer) loader.loadClass(type.getName()).getConstructor().newInstance();
  }

  @Override
  public void close() throws IOException {
    loader.close();
  }
}
