package dev.semel.internal.store;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Sole use of a directory. The lock is the operating system's, and dies with the process. */
public final class DirectoryLock implements AutoCloseable {
  /** On POSIX, closing any channel to a file drops the process's lock on it: never open two. */
  private static final Set<Path> HELD_IN_THIS_PROCESS = ConcurrentHashMap.newKeySet();

  private final Path file;
  private final FileChannel channel;

  private DirectoryLock(Path file, FileChannel channel) {
    this.file = file;
    this.channel = channel;
  }

  /** Locks a file in an existing directory. Returns null if this or another process has it. */
  public static @Nullable DirectoryLock tryAcquire(Path directory, String fileName)
      throws IOException {
    Path file = directory.toRealPath().resolve(fileName);
    if (!HELD_IN_THIS_PROCESS.add(file)) {
      return null;
    }
    FileChannel channel = null;
    DirectoryLock lock = null;
    try {
      channel = FileChannel.open(file, CREATE, WRITE);
      lock = channel.tryLock() == null ? null : new DirectoryLock(file, channel);
      return lock;
    } finally {
      if (lock == null) {
        release(file, channel);
      }
    }
  }

  @Override
  public void close() {
    if (channel.isOpen()) {
      release(file, channel);
    }
  }

  private static void release(Path file, @Nullable FileChannel channel) {
    try {
      if (channel != null) {
        channel.close();
      }
    } catch (IOException e) {
      LoggerFactory.getLogger(DirectoryLock.class).warn("Cannot close {}: {}", file, e.toString());
    }
    HELD_IN_THIS_PROCESS.remove(file);
  }
}
