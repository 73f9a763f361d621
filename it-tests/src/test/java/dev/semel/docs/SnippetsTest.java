package dev.semel.docs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Every piece of Java in the manual and in the public Javadoc compiles, and every link in the
 * manual leads somewhere.
 */
class SnippetsTest {
  private static final Path ROOT = Path.of(System.getProperty("semel.root"));
  private static final Pattern IN_MARKDOWN = Pattern.compile("(?s)```java\n(.*?)```");
  private static final Pattern IN_JAVADOC = Pattern.compile("(?s)<pre>\\{@code\n(.*?)\\* }</pre>");
  private static final Pattern LINK = Pattern.compile("]\\((?!https?:)([^)#]*)(?:#([^)]+))?\\)");
  private static final String IMPORTS =
      """
      import static java.time.Duration.*; import static org.assertj.core.api.Assertions.*;
      import dev.semel.*; import dev.semel.postgres.*; import dev.semel.state.*; import dev.semel.testing.*; import dev.semel.window.*; import dev.semel.Timer;
      import com.fasterxml.jackson.core.type.TypeReference; import com.fasterxml.jackson.databind.*;
      import java.io.IOException; import java.math.*; import java.time.*; import java.util.*; import org.apache.kafka.common.serialization.*;
      """;
  private static final String CHAOS_IMPORTS =
      """
      package dev.semel.chaos;
      import static dev.semel.chaos.cluster.Transaction.Fate.*; import static org.assertj.core.api.Assertions.*;
      import dev.semel.chaos.cluster.*; import dev.semel.chaos.proxy.*; import dev.semel.chaos.rig.*; import org.junit.jupiter.api.Test;
      """;

  @TempDir Path scratch;

  private static List<Path> filesIn(String directory, String suffix) throws IOException {
    try (Stream<Path> files = Files.walk(ROOT.resolve(directory))) {
      return files.filter(file -> file.toString().endsWith(suffix)).sorted().toList();
    }
  }

  private static List<Path> pages() throws IOException {
    return Stream.concat(Stream.of(ROOT.resolve("README.md")), filesIn("docs", ".md").stream())
        .toList();
  }

  @Test
  void everySnippetCompiles() throws IOException {
    List<Path> files = new ArrayList<>(pages());
    files.addAll(filesIn("framework/core/src/main/java", ".java"));
    files.addAll(filesIn("framework/testing/src/main/java", ".java"));
    files.addAll(filesIn("framework/postgres/src/main/java", ".java"));
    List<String> sources = new ArrayList<>();
    for (Path file : files) {
      String name = file.getFileName().toString();
      for (var snippet :
          (name.endsWith(".md") ? IN_MARKDOWN : IN_JAVADOC)
              .matcher(Files.readString(file))
              .results()
              .toList()) {
        sources.add(
            write(
                name.replaceAll("\\W", "_") + "_" + sources.size(),
                snippet.group(1).replaceAll("(?m)^ *\\*( |$)", "").strip()));
      }
    }

    assertThat(sources).hasSizeGreaterThan(15);
    assertThat(errorsIn(sources)).isEmpty();
    assertThat(errorsIn(List.of(write("Wrong", "pipeline.reed(payments)")))).contains("reed");
  }

  /** A snippet is a whole file, or members if it starts with an annotation, or else statements. */
  private String write(String name, String snippet) throws IOException {
    Matcher whole =
        Pattern.compile("(?sm)\\Apackage .*?^(?:public )?(?:final )?class (\\w+)").matcher(snippet);
    if (whole.find()) {
      return Files.writeString(scratch.resolve(whole.group(1) + ".java"), snippet).toString();
    }
    String members =
        snippet.startsWith("@")
            ? snippet
            : "void snippet() throws Exception {\n" + snippet + ";\n}";
    String head =
        name.startsWith("chaos")
            ? CHAOS_IMPORTS + "abstract class %s extends ScenarioTest {\n"
            : IMPORTS + "abstract class %s extends dev.semel.docs.Given {\n";
    return Files.writeString(
            scratch.resolve(name + ".java"), head.replace("%s", name) + members + "\n}")
        .toString();
  }

  private String errorsIn(List<String> sources) {
    ByteArrayOutputStream errors = new ByteArrayOutputStream();
    ToolProvider.getSystemJavaCompiler()
        .run(
            null,
            null,
            errors,
            Stream.concat(Stream.of("-proc:none", "-d", scratch.toString()), sources.stream())
                .toArray(String[]::new));
    return errors.toString(UTF_8);
  }

  @ParameterizedTest
  @MethodSource("pages")
  void everyLinkLeadsSomewhere(Path page) throws IOException {
    for (var link : LINK.matcher(Files.readString(page)).results().toList()) {
      Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
      assertThat(target).exists();
      if (link.group(2) != null) {
        assertThat(
                Files.readAllLines(target).stream()
                    .filter(line -> line.startsWith("#"))
                    .map(
                        title ->
                            title
                                .replaceAll("^#+ |[^\\w -]", "")
                                .replace(' ', '-')
                                .toLowerCase(Locale.ROOT)))
            .as(link.group())
            .contains(link.group(2));
      }
    }
  }
}
