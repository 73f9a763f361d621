package dev.semel.it.snapshots;

import dev.semel.harness.Child;
import dev.semel.harness.Ports;
import dev.semel.harness.Wait;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;

/** An S3 server on loopback, with one bucket and one user. */
final class SeaweedFs implements AutoCloseable {
  static final String BUCKET = "snapshots";
  static final String REGION = "us-east-1";
  static final String ACCESS_KEY = "tester";
  static final String SECRET_KEY = "the-secret-of-the-tester";

  final String endpoint;
  private final Child server;

  SeaweedFs(Path program, Path directory) throws IOException {
    Path users =
        Files.writeString(
            directory.resolve("s3.json"),
            """
            {"identities": [{"name": "tester", "actions": ["Admin", "Read", "List", "Write"],
              "credentials": [{"accessKey": "%s", "secretKey": "%s"}]}]}
            """
                .formatted(ACCESS_KEY, SECRET_KEY));
    int port = Ports.free();
    endpoint = "http://127.0.0.1:" + port;
    List<String> command =
        new ArrayList<>(
            List.of(
                program.toString(),
                "-logtostderr",
                "server",
                "-dir=" + directory,
                "-ip=127.0.0.1",
                "-ip.bind=127.0.0.1",
                "-master.telemetry=false",
                "-master.volumeSizeLimitMB=64",
                "-volume.max=20",
                "-s3",
                "-s3.config=" + users,
                "-s3.port=" + port,
                "-s3.port.iceberg=0"));
    Stream.of(
            "master.port",
            "master.port.grpc",
            "volume.port",
            "volume.port.grpc",
            "filer.port",
            "filer.port.grpc",
            "s3.port.grpc")
        .forEach(flag -> command.add("-" + flag + "=" + Ports.free()));
    server = Child.start(command, directory.resolve("weed.log"));
    try (S3Client client =
        S3Client.builder()
            .httpClient(UrlConnectionHttpClient.create())
            .endpointOverride(URI.create(endpoint))
            .forcePathStyle(true)
            .region(Region.of(REGION))
            .credentialsProvider(
                StaticCredentialsProvider.create(
                    AwsBasicCredentials.create(ACCESS_KEY, SECRET_KEY)))
            .build()) {
      Wait.retrying(
          "SeaweedFS to start", () -> client.createBucket(request -> request.bucket(BUCKET)));
    }
  }

  @Override
  public void close() {
    server.kill();
  }
}
