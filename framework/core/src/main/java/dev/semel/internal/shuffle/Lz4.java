package dev.semel.internal.shuffle;

import java.io.File;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import net.jpountz.lz4.LZ4Factory;

/** The library that compresses packs. Its native form is nearly three times as fast as its Java. */
final class Lz4 {
  static final LZ4Factory FACTORY = load();

  private Lz4() {}

  /**
   * The library unpacks itself to a temporary file and a lock, which it deletes on exit. So each
   * {@code kill -9} would leave them behind. This deletes them as soon as they are loaded.
   */
  private static LZ4Factory load() {
    Set<File> before = unpacked();
    LZ4Factory factory = LZ4Factory.fastestInstance();
    Set<File> added = unpacked();
    added.removeAll(before);
    if (added.size() == 2) { // Any more would be those of another process, which is still loading.
      added.forEach(File::delete);
    }
    return factory;
  }

  private static Set<File> unpacked() {
    File[] files =
        new File(System.getProperty("java.io.tmpdir"))
            .listFiles((directory, name) -> name.startsWith("liblz4-java-"));
    return new HashSet<>(List.of(Objects.requireNonNullElse(files, new File[0])));
  }
}
