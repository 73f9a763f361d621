package dev.semel.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.semel.SemelException;
import dev.semel.cli.text.FileErrors;
import dev.semel.cli.text.Printable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.text.Normalizer;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import javax.lang.model.SourceVersion;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

@Command(
    name = "new",
    description =
        "Write a Maven project with a pipeline, its test, and a build that makes a topology jar.",
    sortOptions = false)
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class NewCommand implements Runnable {
  /** Each template, by the file that it becomes. */
  private static final Map<String, String> FILES =
      new TreeMap<>(
          Map.of(
              "pom.xml", "pom.xml",
              "README.md", "README.md",
              ".gitignore", "gitignore",
              "src/main/java/%FOLDER%/Totals.java", "Totals.java.txt",
              "src/main/resources/META-INF/services/dev.semel.PipelineProvider", "providers",
              "src/test/java/%FOLDER%/TotalsTest.java", "TotalsTest.java.txt",
              "payments.jsonl", "payments.jsonl"));

  private static final Map<String, String> SPRING_FILES =
      new TreeMap<>(
          Map.of(
              "pom.xml", "spring/pom.xml",
              "README.md", "spring/README.md",
              ".gitignore", "gitignore",
              "src/main/java/%FOLDER%/Application.java", "spring/Application.java.txt",
              "src/main/java/%FOLDER%/Totals.java", "spring/Totals.java.txt",
              "src/main/resources/application.properties", "spring/application.properties",
              "src/test/java/%FOLDER%/TotalsTest.java", "TotalsTest.java.txt",
              "payments.jsonl", "payments.jsonl"));

  private static final int MAX_NAME_CHARS = 100;

  @ParentCommand Main semel;

  @Parameters(
      paramLabel = "DIR",
      description = "A new or empty directory. The pipeline is named after it.")
  Path directory;

  @Option(
      names = "--package",
      paramLabel = "NAME",
      description = "The Java package and Maven group. Default: com.example.")
  String javaPackage = "com.example";

  @Option(
      names = "--spring",
      description = "Write a Spring Boot service, in place of a topology jar.")
  boolean spring;

  @Override
  public void run() {
    if (!SourceVersion.isName(javaPackage)
        || !javaPackage.matches("\\w+(\\.\\w+)*")
        || javaPackage.matches("java(\\..*)?")) {
      throw new SemelException(
          Printable.quoted(javaPackage) + " is not a Java package such as com.example.");
    }
    String name =
        nameOf(Objects.toString(directory.toAbsolutePath().normalize().getFileName(), ""));
    UnaryOperator<String> fill =
        text ->
            text.replace("%NAME%", name)
                .replace("%PACKAGE%", javaPackage)
                .replace("%FOLDER%", javaPackage.replace('.', '/'))
                .replace("%VERSION%", Version.current());
    try {
      checkEmpty();
      for (Map.Entry<String, String> file : (spring ? SPRING_FILES : FILES).entrySet()) {
        Path path = directory.resolve(fill.apply(file.getKey()));
        Files.createDirectories(requireNonNull(path.toAbsolutePath().getParent()));
        Files.writeString(
            path, fill.apply(template(file.getValue())), StandardOpenOption.CREATE_NEW);
      }
    } catch (IOException e) {
      throw new SemelException(
          "Cannot write the project to " + directory + ": " + FileErrors.reason(e) + ".", e);
    }
    semel
        .out()
        .line(
            Printable.line(
                "Wrote the pipeline "
                    + name
                    + " to "
                    + directory
                    + ". Its README.md says how to build and run it."));
  }

  /**
   * Returns as much of the directory's name as suits a pipeline, a topic and a Maven artifact
   * alike.
   */
  static String nameOf(String given) {
    String name =
        Normalizer.normalize(given, Normalizer.Form.NFD)
            .replaceAll("\\p{M}", "")
            .toLowerCase(Locale.ROOT)
            .replaceAll("[^a-z0-9]+", "-");
    name = name.substring(0, Math.min(name.length(), MAX_NAME_CHARS)).replaceAll("^-|-$", "");
    return name.isEmpty() ? "pipeline" : name;
  }

  private void checkEmpty() throws IOException {
    if (!Files.exists(directory)) {
      return;
    }
    if (!Files.isDirectory(directory)) {
      throw new SemelException(directory + " is a file. Give a new or empty directory.");
    }
    try (Stream<Path> entries = Files.list(directory)) {
      if (entries.anyMatch(entry -> !entry.endsWith(".git"))) {
        throw new SemelException(
            "The directory " + directory + " is not empty. Give a new or empty one.");
      }
    }
  }

  private static String template(String name) throws IOException {
    try (InputStream text =
        requireNonNull(NewCommand.class.getResourceAsStream("new/" + name), name)) {
      return new String(text.readAllBytes(), UTF_8);
    }
  }
}
