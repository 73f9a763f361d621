package dev.semel.internal.store;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.attribute.PosixFilePermission.OTHERS_WRITE;

import dev.semel.SemelException;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.nio.file.attribute.UserPrincipal;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps other users out of a pipeline's state directory, as far as its file system can. */
final class PrivateDirectory {
  private static final Logger LOG = LoggerFactory.getLogger(PrivateDirectory.class);
  private static final Set<PosixFilePermission> OWNER_ONLY =
      PosixFilePermissions.fromString("rwx------");

  /** How the default of {@code state.dir} is named, in the temporary directory. */
  private static final String DEFAULT_PREFIX = "semel-";

  private PrivateDirectory() {}

  /**
   * Creates the pipeline's directory if need be. An author's own {@code stateDir} stays as it is,
   * since it may be a volume, or be shared.
   */
  static void prepare(Path stateDir, String pipeline) throws IOException {
    Path path = stateDir.resolve(pipeline);
    if (!path.getFileSystem().supportedFileAttributeViews().contains("posix")) {
      Files.createDirectories(path);
      return;
    }
    Path around = stateDir.getParent();
    if (around != null
        && stateDir.getFileName().toString().startsWith(DEFAULT_PREFIX)
        && Files.isDirectory(around)
        && Files.getPosixFilePermissions(around).contains(OTHERS_WRITE)) {
      create(stateDir);
      checkOwn(stateDir, around);
      restrict(stateDir);
    } else if (!Files.isDirectory(stateDir)) {
      Files.createDirectories(stateDir);
    }
    create(path);
    if (!restrict(path)) {
      // It is someone else's, as a volume is. What this process makes in it is not.
      Path stores = path.resolve(StateDirectory.STORES);
      create(stores);
      if (!restrict(stores)) {
        LOG.warn(
            "Other users may be able to read the state in {}, whose permissions cannot be changed.",
            path);
      }
    }
  }

  private static void create(Path directory) throws IOException {
    try {
      Files.createDirectory(directory, PosixFilePermissions.asFileAttribute(OWNER_ONLY));
    } catch (FileAlreadyExistsException e) {
      if (!Files.isDirectory(directory)) {
        throw e;
      }
    }
  }

  /** Anyone can guess the default's name, and its owner could swap all that is in it. */
  private static void checkOwn(Path directory, Path shared) throws IOException {
    UserPrincipal owner = Files.getOwner(directory, NOFOLLOW_LINKS);
    if (owner.getName().equals("root")) {
      return;
    }
    // The name of this process's user may be unknown, as in a container.
    Path probe = Files.createTempFile(shared, DEFAULT_PREFIX, null);
    try {
      if (!owner.equals(Files.getOwner(probe))) {
        throw new SemelException(
            ("The directory %s belongs to the user %s, who could read or change the state in it."
                    + " Remove it, or choose another with state.dir (--state-dir).")
                .formatted(directory, owner.getName()));
      }
    } finally {
      Files.delete(probe);
    }
  }

  /** Returns whether only its owner can now use it. Some file systems ignore a change. */
  private static boolean restrict(Path directory) throws IOException {
    try {
      if (!isPrivate(directory)) {
        Files.setPosixFilePermissions(directory, OWNER_ONLY);
      }
    } catch (FileSystemException e) {
      LOG.debug("Cannot change the permissions of {}", directory, e);
    }
    return isPrivate(directory);
  }

  private static boolean isPrivate(Path directory) throws IOException {
    return OWNER_ONLY.containsAll(Files.getPosixFilePermissions(directory));
  }
}
