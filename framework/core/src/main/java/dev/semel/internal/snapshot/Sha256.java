package dev.semel.internal.snapshot;

import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.concurrent.Semaphore;
import java.util.function.IntConsumer;

/** The hash by which a snapshot's objects are named. */
final class Sha256 {
  private static final int BUFFER_BYTES = 256 << 10;

  private Sha256() {}

  static String of(byte[] bytes) {
    return HexFormat.of().formatHex(digest().digest(bytes));
  }

  /** Returns that of the input, or of its first bytes if it has more. */
  static String of(InputStream in, long maxBytes) throws IOException {
    return copy(in, OutputStream.nullOutputStream(), maxBytes, new Semaphore(1), bytes -> {});
  }

  /**
   * Returns that of what it has copied, which is all of the input but no more than so many bytes.
   * It holds one of the cores while it hashes and writes, and none while it waits for input.
   */
  static String copy(
      InputStream in, OutputStream out, long maxBytes, Semaphore cores, IntConsumer onBytes)
      throws IOException {
    MessageDigest digest = digest();
    byte[] buffer = new byte[BUFFER_BYTES];
    long left = maxBytes;
    for (int read;
        (read = in.readNBytes(buffer, 0, (int) Math.min(left, buffer.length))) > 0;
        left -= read) {
      try {
        cores.acquire();
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new InterruptedIOException();
      }
      try {
        digest.update(buffer, 0, read);
        out.write(buffer, 0, read);
      } finally {
        cores.release();
      }
      onBytes.accept(read);
    }
    return HexFormat.of().formatHex(digest.digest());
  }

  private static MessageDigest digest() {
    try {
      return MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }
}
