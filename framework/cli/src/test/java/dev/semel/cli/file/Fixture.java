package dev.semel.cli.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.GZIPOutputStream;

/** Saves content as a file and reads it back. */
final class Fixture {
  static final ReadOptions DETECT = ReadOptions.of(null, null);

  final List<String> notes = new ArrayList<>();
  private final Path file;

  Fixture(Path file) {
    this.file = file;
  }

  List<Row> rows(byte[] content, ReadOptions options) throws IOException {
    Files.write(file, content);
    List<Row> rows = new ArrayList<>();
    try (DataFile data = new DataFile(file, options, notes::add)) {
      data.forEach(rows::add);
    }
    return rows;
  }

  List<Row> rows(String content, ReadOptions options) throws IOException {
    return rows(content.getBytes(UTF_8), options);
  }

  List<String> json(byte[] content, ReadOptions options) throws IOException {
    return rows(content, options).stream().map(Row::json).toList();
  }

  List<String> json(String content, ReadOptions options) throws IOException {
    return json(content.getBytes(UTF_8), options);
  }

  static byte[] gzip(byte[] content) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (GZIPOutputStream out = new GZIPOutputStream(bytes)) {
      out.write(content);
    }
    return bytes.toByteArray();
  }
}
