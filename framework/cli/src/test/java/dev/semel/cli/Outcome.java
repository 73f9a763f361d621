package dev.semel.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;

/** What a command did when it was run in this JVM. */
record Outcome(int status, String out, String err) {
  static Outcome of(String... args) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    int status = Main.run(out, err, args);
    return new Outcome(status, out.toString(UTF_8), err.toString(UTF_8));
  }
}
