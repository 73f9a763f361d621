package dev.semel.harness;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Makes the JVMs of one class path start faster. The tests start hundreds, which would spend most
 * of their time loading classes. So the first JVMs list what they load, and the later ones share an
 * archive of it. Any thread may call it.
 */
public final class ClassArchive {
  private static final Path ARCHIVES = Directories.PROJECT.resolve("it-tests/target/archives");
  private static @Nullable ClassArchive ofCommand;

  private final String classPath;
  private final Path directory;
  private final Path archive;

  private ClassArchive(String classPath, List<Path> jars) {
    if (jars.isEmpty()) {
      throw new IllegalStateException("No jar is packaged yet. Run this test with mvn verify.");
    }
    this.classPath = classPath;
    String build =
        Runtime.version() + " " + jars.stream().map(jar -> jar.toFile().lastModified()).toList();
    Path builds = ARCHIVES.resolve(Integer.toHexString(classPath.hashCode()));
    directory = builds.resolve(Integer.toHexString(build.hashCode()));
    if (!Files.exists(directory)) {
      Directories.delete(builds); // The archives of earlier builds.
      Wait.unchecked(() -> Files.createDirectories(directory));
    }
    archive = directory.resolve("shared.jsa");
  }

  /** Takes the jars among these paths as the class path. */
  public static ClassArchive of(List<Path> paths) {
    List<Path> jars = jarsAmong(paths);
    return new ClassArchive(
        jars.stream().map(Path::toString).collect(Collectors.joining(File.pathSeparator)), jars);
  }

  /** Returns the archive of the packaged command, whose class path is that of bin/semel. */
  public static synchronized ClassArchive ofCommand() {
    if (ofCommand == null) {
      Path jar = Directories.PROJECT.resolve("framework/cli/target/semel-cli.jar");
      Path libraries = jar.resolveSibling("lib");
      List<Path> jars = new ArrayList<>(List.of(jar));
      jars.addAll(Directories.tree(libraries));
      ofCommand =
          new ClassArchive(
              jar + File.pathSeparator + libraries + File.separator + "*", jarsAmong(jars));
    }
    return ofCommand;
  }

  private static List<Path> jarsAmong(List<Path> paths) {
    return paths.stream().filter(p -> p.toString().endsWith(".jar") && Files.exists(p)).toList();
  }

  /** Returns the command of a cheap JVM, up to where system properties and the main class go. */
  public List<String> command(int heapMegabytes) {
    List<String> options = Jvm.cheapOptions(heapMegabytes);
    options.add(option(directory));
    return Jvm.command(classPath, options);
  }

  /**
   * Returns the option for one JVM that runs in this working directory. The path in it is relative,
   * so it has no space, which JAVA_OPTS could not hold.
   */
  public String relativeOption() {
    return option(Path.of("").toAbsolutePath().relativize(directory.toAbsolutePath()));
  }

  private String option(Path home) {
    return Files.exists(archive)
        ? "-XX:SharedArchiveFile=" + home.resolve(archive.getFileName())
        : "-XX:DumpLoadedClassList=" + home.resolve(UUID.randomUUID() + ".list");
  }

  /** Makes the archive, unless it exists. Call it once a JVM has done typical work. */
  public synchronized void make() {
    if (!Files.exists(archive)) {
      Directories.list(directory).stream()
          .filter(path -> path.toString().endsWith(".list"))
          .max(Comparator.comparingLong(path -> path.toFile().length()))
          .ifPresent(longest -> Wait.unchecked(() -> makeFrom(longest)));
    }
  }

  private Path makeFrom(Path loaded) throws IOException {
    // A JVM that was killed, or still runs, leaves half a line.
    String lines = Files.readString(loaded);
    Path list =
        Files.writeString(
            directory.resolve("classes"), lines.substring(0, lines.lastIndexOf('\n') + 1));
    Path draft = directory.resolve("draft.jsa");
    List<String> options = Jvm.cheapOptions(512);
    options.addAll(
        List.of(
            "-Xshare:dump", "-XX:SharedClassListFile=" + list, "-XX:SharedArchiveFile=" + draft));
    Child dump = Child.start(Jvm.command(classPath, options), directory.resolve("dump.log"));
    if (dump.awaitExit() != 0) {
      throw new IllegalStateException("Could not archive the classes: " + dump.log());
    }
    return Files.move(draft, archive);
  }
}
