package dev.semel.internal.store;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.semel.SemelException;
import dev.semel.internal.model.Formats;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One pipeline's directory under {@code state.dir}, held by one instance at a time. It keeps the
 * instance's identity, so that a restart takes its predecessor's place at once.
 */
public final class StateDirectory implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(StateDirectory.class);
  static final String STORES = "stores";
  private static final int FORMAT = 1;
  private static final Pattern FORMAT_LINE = Pattern.compile("(?m)^format=(\\d{1,9})$");
  private static final Pattern INSTANCE_LINE = Pattern.compile("(?m)^instance=([0-9a-f-]{36})$");

  private final Path path;
  private final DirectoryLock lock;
  private final String instanceId;

  private StateDirectory(Path path, DirectoryLock lock) throws IOException {
    this.path = path;
    this.lock = lock;
    this.instanceId = readOrCreateIdentity(path.resolve("identity"));
  }

  /** Takes the directory, creating it if need be, or says why it cannot. */
  public static StateDirectory lock(Path stateDir, String pipeline) {
    Path path = stateDir.resolve(pipeline).toAbsolutePath();
    try {
      PrivateDirectory.prepare(stateDir.toAbsolutePath(), pipeline);
      DirectoryLock lock = DirectoryLock.tryAcquire(path, "lock");
      if (lock == null) {
        throw new SemelException(
            ("The state directory %s is in use by another instance. Give each one its own"
                    + " state.dir (--state-dir).")
                .formatted(path));
      }
      try {
        return new StateDirectory(path, lock);
      } catch (IOException | RuntimeException e) {
        lock.close();
        throw e;
      }
    } catch (IOException e) {
      throw new SemelException("Cannot use the state directory %s: %s.".formatted(path, e), e);
    }
  }

  private static String readOrCreateIdentity(Path file) throws IOException {
    if (Files.exists(file)) {
      String text = Files.readString(file, ISO_8859_1);
      Matcher format = FORMAT_LINE.matcher(text);
      if (format.find()) {
        Formats.checkKnown(
            "The state directory " + file.getParent(), Integer.parseInt(format.group(1)), FORMAT);
      }
      Matcher instance = INSTANCE_LINE.matcher(text);
      if (instance.find()) {
        return instance.group(1);
      }
      LOG.warn("{} is damaged, so this instance takes a new identity.", file);
    }
    String id = UUID.randomUUID().toString();
    Path draft = file.resolveSibling("identity.new");
    try (FileChannel out = FileChannel.open(draft, CREATE, WRITE, TRUNCATE_EXISTING)) {
      String text = "format=" + FORMAT + "\ninstance=" + id + "\n";
      out.write(ByteBuffer.wrap(text.getBytes(ISO_8859_1)));
      out.force(true);
    }
    Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    return id;
  }

  public String instanceId() {
    return instanceId;
  }

  /** Returns where snapshots lie on their way. Nothing there outlasts an instance. */
  public Path snapshots() {
    return path.resolve("snapshots");
  }

  public Path stores() {
    return path.resolve(STORES);
  }

  @Override
  public void close() {
    lock.close();
  }
}
