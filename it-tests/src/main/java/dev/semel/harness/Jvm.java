package dev.semel.harness;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Command lines for child JVMs, which use the same JDK as this one. */
public final class Jvm {
  public static final String HOME = System.getProperty("java.home");
  public static final String OWN_CLASS_PATH = System.getProperty("java.class.path");

  private Jvm() {}

  /** Returns a new list, which ends where system properties and the main class go. */
  public static List<String> command(String classPath, List<String> options) {
    List<String> command = new ArrayList<>(List.of(Path.of(HOME, "bin", "java").toString()));
    command.addAll(options);
    command.addAll(List.of("-cp", classPath));
    return command;
  }

  /** Returns a new list of the options for a JVM that is cheap to start and to keep. */
  public static List<String> cheapOptions(int heapMegabytes) {
    return new ArrayList<>(
        List.of(
            "-Xms128m",
            "-Xmx" + heapMegabytes + "m",
            "-XX:+UseSerialGC",
            "-XX:TieredStopAtLevel=1",
            "-XX:-UsePerfData"));
  }

  /** Blocks, in a child, until its parent calls {@link Child#closeInput} or ends. */
  public static void awaitStopSignal() throws IOException {
    System.in.transferTo(OutputStream.nullOutputStream());
  }
}
