package dev.semel.internal.s3;

import dev.semel.internal.loop.ContextLoader;
import dev.semel.internal.snapshot.ObjectStore;
import dev.semel.internal.snapshot.ObjectStore.Listed;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.s3.S3Client;

/** An {@link ObjectStore} below a prefix of a bucket. */
record S3Store(S3Client client, String bucket, String root) implements ObjectStore {
  /** The SDK finds its parts through the context's loader, which may have an author's own SDK. */
  static final ContextLoader SDK_LOADER = ContextLoader.of(S3Store.class);

  /** With all retries. A restore waits no longer before it turns to the changelog. */
  private static final Duration LIST_TIMEOUT = Duration.ofSeconds(10);

  /** A write that the service does not read has no other end. */
  private static final Duration PUT_TIMEOUT = Duration.ofMinutes(10);

  @Override
  public List<Listed> list(String prefix) throws IOException {
    return call(
        () ->
            client
                .listObjectsV2Paginator(
                    request ->
                        request
                            .bucket(bucket)
                            .prefix(root + prefix)
                            .overrideConfiguration(own -> own.apiCallTimeout(LIST_TIMEOUT)))
                .contents()
                .stream()
                .map(
                    object ->
                        new Listed(
                            object.key().substring(root.length()),
                            object.size(),
                            object.lastModified().toEpochMilli()))
                .toList());
  }

  @Override
  public void put(String name, Path file) throws IOException {
    call(
        () ->
            client.putObject(
                request ->
                    request
                        .bucket(bucket)
                        .key(root + name)
                        .overrideConfiguration(own -> own.apiCallTimeout(PUT_TIMEOUT)),
                file));
  }

  @Override
  public InputStream read(String name) throws IOException {
    return call(() -> client.getObject(request -> request.bucket(bucket).key(root + name)));
  }

  @Override
  public void delete(String name) throws IOException {
    call(() -> client.deleteObject(request -> request.bucket(bucket).key(root + name)));
  }

  private <T> T call(Supplier<T> request) throws IOException {
    try {
      return SDK_LOADER.call(request);
    } catch (SdkException e) {
      throw new IOException("In the bucket " + bucket + ": " + e.getMessage(), e);
    }
  }

  @Override
  public void close() {
    client.close();
  }
}
