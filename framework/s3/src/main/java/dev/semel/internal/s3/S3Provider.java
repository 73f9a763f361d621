package dev.semel.internal.s3;

import dev.semel.SemelException;
import dev.semel.internal.settings.SnapshotSettings;
import dev.semel.internal.snapshot.ObjectStore;
import dev.semel.internal.snapshot.ObjectStoreProvider;
import java.net.URI;
import java.time.Duration;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.S3ClientBuilder;

/**
 * Opens {@code s3://BUCKET/PREFIX}. What the settings leave out, the SDK finds in its usual places.
 */
public final class S3Provider implements ObjectStoreProvider {
  private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(3);
  private static final Duration SILENCE_TIMEOUT = Duration.ofSeconds(20);

  @Override
  public String scheme() {
    return "s3";
  }

  @Override
  public ObjectStore open(SnapshotSettings settings) {
    String bucket = settings.uri().getAuthority();
    if (bucket == null || !bucket.matches("[\\w.-]+")) { // Anything else may be part of a password.
      throw new SemelException(
          "The setting state.snapshots.uri names no bucket. Give it as s3://BUCKET/PREFIX.");
    }
    String prefix =
        Stream.of(settings.uri().getPath().split("/", -1))
            .filter(part -> !part.isEmpty())
            .map(part -> part + "/")
            .collect(Collectors.joining());
    try {
      return new S3Store(
          S3Store.SDK_LOADER.call(() -> builderOf(settings).build()), bucket, prefix);
    } catch (SdkException e) {
      throw new SemelException(
          "Cannot set up S3 for snapshots. It may need state.snapshots.s3.region. "
              + e.getMessage(),
          e);
    }
  }

  private static S3ClientBuilder builderOf(SnapshotSettings settings) {
    S3ClientBuilder builder =
        S3Client.builder()
            .httpClientBuilder(
                UrlConnectionHttpClient.builder()
                    .connectionTimeout(CONNECT_TIMEOUT)
                    .socketTimeout(SILENCE_TIMEOUT))
            // Each object is named by its hash already, and not every service takes these
            // checksums.
            .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
            .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED);
    if (!settings.endpoint().isEmpty()) {
      URI endpoint = SnapshotSettings.parse("state.snapshots.s3.endpoint", settings.endpoint());
      if (!String.valueOf(endpoint.getScheme()).matches("https?")
          || endpoint.getAuthority() == null) {
        throw new SemelException(
            "The setting state.snapshots.s3.endpoint must be a URL such as https://HOST:PORT.");
      }
      builder.endpointOverride(endpoint).forcePathStyle(true);
    }
    if (!settings.region().isEmpty()) {
      builder.region(Region.of(settings.region()));
    }
    String secret = settings.secretKey().value().strip();
    if (settings.accessKey().isEmpty() != secret.isEmpty()) {
      throw new SemelException(
          "The settings state.snapshots.s3.access.key and state.snapshots.s3.secret.key go together.");
    }
    return secret.isEmpty()
        ? builder
        : builder.credentialsProvider(
            StaticCredentialsProvider.create(
                AwsBasicCredentials.create(settings.accessKey(), secret)));
  }
}
