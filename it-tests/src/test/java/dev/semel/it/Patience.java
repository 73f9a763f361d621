package dev.semel.it;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Timeouts that a busy machine does not reach. A test that is about one sets it itself. */
public final class Patience {
  public static final Map<String, Object> SETTINGS =
      Map.of("connect.timeout.ms", 60_000, "shutdown.timeout.ms", 30_000);

  private Patience() {}

  /** Returns a command line with these settings before its own, which therefore win. */
  public static List<String> addedTo(List<String> command) {
    List<String> all = new ArrayList<>(command);
    SETTINGS.forEach((name, value) -> all.add(1, "--set=" + name + "=" + value));
    return all;
  }
}
