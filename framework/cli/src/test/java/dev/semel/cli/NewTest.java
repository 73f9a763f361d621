package dev.semel.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** That the project builds and runs is in the release check, which needs Semel installed. */
class NewTest {
  @TempDir Path scratch;

  @Test
  void writesAProjectWhoseSourcesCompileWithNoBlankLeft() throws IOException {
    Path project = scratch.resolve("deep/My Shop");

    Outcome outcome = Outcome.of("new", project.toString(), "--package", "org.shop");

    assertThat(outcome.out()).contains("Wrote the pipeline my-shop");
    List<String> arguments =
        new ArrayList<>(
            List.of(
                "-d", scratch.toString(), "-Xlint:all,-classfile,-path", "-Werror", "-proc:none"));
    try (Stream<Path> files = Files.walk(project)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        assertThat(Files.readString(file)).as(file.toString()).doesNotContainPattern("%[A-Z]+%");
        if (file.toString().endsWith(".java")) {
          arguments.add(file.toString());
        }
      }
    }
    assertThat(
            ToolProvider.getSystemJavaCompiler()
                .run(null, null, null, arguments.toArray(String[]::new)))
        .isZero();
    assertThat(scratch.resolve("org/shop/TotalsTest.class")).exists();
    assertThat(project.resolve("pom.xml")).content().containsPattern("<semel.version>\\d+\\.\\d+");
  }

  @ParameterizedTest
  @CsvSource({"shop,shop", "Über--Café_,uber-cafe", "<a&b>$x,a-b-x", "日本,pipeline"})
  void aPipelineIsNamedAfterItsDirectory(String directory, String name) {
    assertThat(NewCommand.nameOf(directory)).isEqualTo(name);
  }

  @Test
  void overwritesNothing() throws IOException {
    Path file = Files.writeString(scratch.resolve("pom.xml"), "mine");

    assertThat(Outcome.of("new", scratch.toString()).err()).contains("is not empty");
    assertThat(Outcome.of("new", file.toString()).err()).contains("is a file");
    assertThat(file).hasContent("mine");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "a..b", "com.new", "../up", "1a", "java.shop"})
  void refusesWhatIsNoPackage(String name) {
    assertThat(Outcome.of("new", scratch.resolve("p").toString(), "--package", name).err())
        .contains("is not a Java package");
    assertThat(scratch).isEmptyDirectory();
  }
}
