package dev.semel.chaos.process;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import java.util.stream.Collectors;

/**
 * Commands for JVMs that are cheap to start and to keep. The suite starts hundreds, which would
 * spend most of their time loading classes, so later ones share an archive of what the first
 * loaded.
 */
public final class Jvm {
  private final String classPath;
  private final int heapMegabytes;
  private final Path directory;
  private final Path archive;

  /** Takes the jars among these paths. */
  public Jvm(List<Path> paths, int heapMegabytes) {
    List<File> jars =
        paths.stream().map(Path::toFile).filter(file -> file.getName().endsWith(".jar")).toList();
    assertThat(jars).as("the packaged jars among %s", paths).isNotEmpty();
    this.classPath =
        jars.stream().map(File::getPath).collect(Collectors.joining(File.pathSeparator));
    this.heapMegabytes = heapMegabytes;
    String build = Runtime.version() + " " + jars.stream().map(File::lastModified).toList();
    this.directory =
        Directories.SUITE.resolve(
            "classes/%x/%x".formatted(classPath.hashCode(), build.hashCode()));
    if (!Files.exists(directory)) {
      Directories.delete(directory.getParent()); // The archives of earlier builds.
    }
    this.archive = directory.resolve("shared.jsa");
  }

  /** Returns a command, up to where system properties and the main class go. */
  public List<String> command() {
    if (Files.exists(archive)) {
      return java("-XX:SharedArchiveFile=" + archive);
    }
    Wait.unchecked(() -> Files.createDirectories(directory));
    return java("-XX:DumpLoadedClassList=" + directory.resolve(UUID.randomUUID() + ".list"));
  }

  /** Makes the archive, once some JVM has run. */
  public void archiveClasses() {
    if (!Files.exists(archive)) {
      Directories.tree(directory).stream()
          .filter(path -> path.toString().endsWith(".list"))
          .max(Comparator.comparingLong(path -> path.toFile().length()))
          .ifPresent(longest -> Wait.unchecked(() -> archive(longest)));
    }
  }

  private Path archive(Path loaded) throws Exception {
    // A JVM that was killed leaves half a line.
    String lines = Files.readString(loaded);
    Path list =
        Files.writeString(
            directory.resolve("classes"), lines.substring(0, lines.lastIndexOf('\n') + 1));
    Path draft = directory.resolve("draft.jsa");
    List<String> command =
        java("-Xshare:dump", "-XX:SharedClassListFile=" + list, "-XX:SharedArchiveFile=" + draft);
    Child dump = Child.start(command, directory.resolve("dump.log"));
    assertThat(dump.awaitExit()).as(dump.log()).isZero();
    return Files.move(draft, archive);
  }

  private List<String> java(String... options) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-Xms128m", "-Xmx" + heapMegabytes + "m", "-XX:+UseSerialGC"));
    command.addAll(List.of("-XX:TieredStopAtLevel=1", "-XX:-UsePerfData", "-cp", classPath));
    command.addAll(List.of(options));
    return command;
  }
}
