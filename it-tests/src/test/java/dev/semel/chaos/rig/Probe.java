package dev.semel.chaos.rig;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.InputStreamReader;

/** Travels in the topology jar, and obeys the lines that a test writes to the worker's input. */
public final class Probe {
  static final String INTERRUPT = "interrupt";
  static final String INTERRUPTED = "The probe has interrupted the commit thread.";

  /** Is answered by {@link #MORE} once the pipeline has processed another record. */
  static final String AWAIT_RECORD = "await a record";

  static final String MORE = "The probe has seen another record.";

  private static volatile boolean awaiting;

  private Probe() {}

  public static void listen(String pipeline) {
    var commands = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    Thread thread =
        new Thread(() -> commands.lines().forEach(line -> obey(pipeline, line)), "probe");
    thread.setDaemon(true);
    thread.start();
  }

  public static void onRecord() {
    if (awaiting) {
      awaiting = false;
      System.err.println(MORE);
    }
  }

  private static void obey(String pipeline, String command) {
    if (command.equals(AWAIT_RECORD)) {
      awaiting = true;
    } else if (command.equals(INTERRUPT)) {
      for (Thread thread : Thread.getAllStackTraces().keySet()) {
        if (thread.getName().equals("semel-" + pipeline + "-0-commit")) {
          thread.interrupt();
          System.err.println(INTERRUPTED);
        }
      }
    }
  }
}
