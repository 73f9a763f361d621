package dev.semel.internal.store;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.semel.SemelException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One pipeline's directory under {@code state.dir}, held by one instance at a time. It keeps the
 * instance's identity, so that a restart takes its predecessor's place at once. The lock is the
 * operating system's, and dies with the process.
 */
public final class StateDirectory implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(StateDirectory.class);
  private static final int FORMAT = 1;
  private static final Pattern FORMAT_LINE = Pattern.compile("(?m)^format=(\\d{1,9})$");
  private static final Pattern INSTANCE_LINE = Pattern.compile("(?m)^instance=([0-9a-f-]{36})$");

  /** On POSIX, closing any channel to a file drops the process's lock on it: never open two. */
  private static final Set<Path> HELD_IN_THIS_PROCESS = ConcurrentHashMap.newKeySet();

  private final Path path;
  private final FileChannel lockFile;
  private final String instanceId;

  private StateDirectory(Path path, FileChannel lockFile, String instanceId) {
    this.path = path;
    this.lockFile = lockFile;
    this.instanceId = instanceId;
  }

  /** Takes the directory, creating it if need be, or says who has it. */
  public static StateDirectory lock(Path stateDir, String pipeline) {
    Path wanted = stateDir.resolve(pipeline).toAbsolutePath();
    try {
      Path path = Files.createDirectories(wanted).toRealPath();
      if (!HELD_IN_THIS_PROCESS.add(path)) {
        throw inUse(wanted, "another instance in this process");
      }
      FileChannel lockFile = null;
      try {
        lockFile = FileChannel.open(path.resolve("lock"), CREATE, WRITE);
        if (lockFile.tryLock() == null) {
          throw inUse(wanted, "another process");
        }
        return new StateDirectory(path, lockFile, readOrCreateIdentity(path.resolve("identity")));
      } catch (IOException | RuntimeException e) {
        if (lockFile != null) {
          lockFile.close();
        }
        HELD_IN_THIS_PROCESS.remove(path);
        throw e;
      }
    } catch (IOException e) {
      throw new SemelException("Cannot use the state directory %s: %s.".formatted(wanted, e), e);
    }
  }

  private static SemelException inUse(Path path, String by) {
    return new SemelException(
        "The state directory %s is in use by %s. Give each instance its own state.dir."
            .formatted(path, by));
  }

  private static String readOrCreateIdentity(Path file) throws IOException {
    if (Files.exists(file)) {
      String text = Files.readString(file, ISO_8859_1);
      Matcher format = FORMAT_LINE.matcher(text);
      if (format.find() && Integer.parseInt(format.group(1)) > FORMAT) {
        throw new SemelException(
            "The state directory %s has format %s, and this version of Semel knows only %d."
                .formatted(file.getParent(), format.group(1), FORMAT));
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

  public Path stores() {
    return path.resolve("stores");
  }

  @Override
  public void close() {
    if (!lockFile.isOpen()) {
      return;
    }
    try {
      lockFile.close();
    } catch (IOException e) {
      LOG.warn("Cannot release the lock on {}: {}", path, e.toString());
    }
    HELD_IN_THIS_PROCESS.remove(path);
  }
}
