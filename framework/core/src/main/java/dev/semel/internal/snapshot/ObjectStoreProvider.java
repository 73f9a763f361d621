package dev.semel.internal.snapshot;

import dev.semel.SemelException;
import dev.semel.internal.settings.SnapshotSettings;
import java.util.ServiceLoader;

/** A kind of {@link ObjectStore} in another module, which names it as a service. */
public interface ObjectStoreProvider {
  String scheme();

  /** Checks the settings, and need not reach the store. */
  ObjectStore open(SnapshotSettings settings);

  static ObjectStore openAny(SnapshotSettings settings) {
    String scheme = String.valueOf(settings.uri().getScheme());
    if (scheme.equals("file")) {
      return DirectoryStore.of(settings.uri());
    }
    for (ObjectStoreProvider provider : ServiceLoader.load(ObjectStoreProvider.class)) {
      if (provider.scheme().equals(scheme)) {
        return provider.open(settings);
      }
    }
    throw new SemelException(
        scheme.equals("s3")
            ? "The setting state.snapshots.uri names S3, which needs the module dev.semel:semel-s3 on the class path."
            : "The setting state.snapshots.uri must be file:DIRECTORY or s3://BUCKET/PREFIX.");
  }
}
