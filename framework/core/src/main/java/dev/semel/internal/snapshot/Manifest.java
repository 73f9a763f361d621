package dev.semel.internal.snapshot;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.semel.internal.store.Checkpoint;
import dev.semel.internal.store.RocksStores;
import java.io.IOException;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Lists one snapshot. It is written last, so a snapshot that has one is whole.
 *
 * @param rocksdb the version that wrote the files; see {@link RocksStores#version}
 * @param changelog the topic's id
 * @param offset with {@code caughtUpMillis}, a {@link Checkpoint} that the files reach at least
 * @param recordsBeforeMillis is later than the timestamps of all records below {@code offset}; see
 *     {@link History}
 */
record Manifest(
    int format,
    int rocksdb,
    String changelog,
    int partition,
    long offset,
    long caughtUpMillis,
    long takenMillis,
    long recordsBeforeMillis,
    List<Item> files) {
  static final int FORMAT = 1;

  /** Enough for some 100,000 files. */
  static final int MAX_BYTES = 16 << 20;

  /** Not a path, so that no manifest can have a file written elsewhere. */
  private static final Pattern FILE_NAME = Pattern.compile("\\w[\\w.-]{0,99}");

  private static final Pattern HASH = Pattern.compile("[0-9a-f]{64}");
  private static final ObjectMapper JSON = new ObjectMapper();

  /** One file of the store. */
  record Item(String name, long bytes, String sha256) {
    Item {
      if (!FILE_NAME.matcher(name).matches() || !HASH.matcher(sha256).matches() || bytes < 0) {
        throw new IllegalArgumentException("It is no file of a store.");
      }
    }
  }

  Manifest {
    files = List.copyOf(files);
  }

  long bytes() {
    return files.stream().mapToLong(Item::bytes).sum();
  }

  byte[] encode() throws IOException {
    return JSON.writeValueAsBytes(this);
  }

  static Manifest decode(byte[] bytes) throws Untrusted {
    try {
      JsonNode tree = JSON.readTree(bytes);
      if (tree.path("format").asInt() > FORMAT) {
        throw new Untrusted("a newer Semel has written it");
      }
      return JSON.treeToValue(tree, Manifest.class);
    } catch (IOException e) {
      throw new Untrusted("it is no manifest of Semel's");
    }
  }
}
