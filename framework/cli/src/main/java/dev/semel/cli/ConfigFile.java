package dev.semel.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.SemelException;
import dev.semel.cli.text.FileErrors;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;

/** Reads a properties file as editors save it. */
final class ConfigFile {
  private static final int MAX_BYTES = 1 << 20;

  private ConfigFile() {}

  static Map<String, String> read(Path file) {
    Properties properties = new Properties();
    try (InputStream in = Files.newInputStream(file)) {
      byte[] bytes = in.readNBytes(MAX_BYTES + 1);
      if (bytes.length > MAX_BYTES) {
        throw new IOException("it is over the limit of 1 MiB");
      }
      properties.load(new StringReader(decode(bytes)));
    } catch (IOException e) {
      throw failure(file, FileErrors.reason(e), e);
    } catch (IllegalArgumentException e) {
      throw failure(file, "a backslash before u starts an escape, so write it twice", e);
    }
    Map<String, String> settings = new HashMap<>();
    properties
        .stringPropertyNames()
        .forEach(name -> settings.put(name, properties.getProperty(name)));
    return settings;
  }

  private static String decode(byte[] bytes) {
    String latin1 = new String(bytes, ISO_8859_1);
    if (latin1.startsWith("\377\376") || latin1.startsWith("\376\377")) {
      return new String(bytes, UTF_16);
    }
    try {
      return UTF_8
          .newDecoder()
          .decode(ByteBuffer.wrap(bytes))
          .toString()
          .replaceFirst("^\uFEFF", "");
    } catch (CharacterCodingException e) {
      return latin1; // The format's original encoding, and the one that Kafka's own tools read.
    }
  }

  private static SemelException failure(Path file, String reason, Exception cause) {
    return new SemelException("Cannot read the config file " + file + ": " + reason + ".", cause);
  }
}
