package dev.semel.examples;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Asks the service at the system property {@code checkout.risk.url}, or else a {@link RiskService}
 * of its own.
 */
final class RiskClient {
  private record Link(HttpClient http, URI service) {}

  private @Nullable Link link;

  CompletableFuture<Integer> score(long cents, String idempotencyKey) {
    Link open = link();
    var request =
        HttpRequest.newBuilder(open.service())
            .header("Idempotency-Key", idempotencyKey)
            .POST(HttpRequest.BodyPublishers.ofString(String.valueOf(cents)))
            .build();
    return open.http()
        .sendAsync(request, HttpResponse.BodyHandlers.ofString())
        .thenApply(
            response -> {
              if (response.statusCode() != 200) {
                throw new UncheckedIOException(
                    new IOException("The risk service answered " + response.statusCode()));
              }
              return Integer.valueOf(response.body().strip());
            });
  }

  /** Not before the first call, since a pipeline is also described just to learn its name. */
  private synchronized Link link() {
    if (link == null) {
      String given = System.getProperty("checkout.risk.url");
      link =
          new Link(
              HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build(),
              given == null ? RiskService.start() : URI.create(given));
    }
    return link;
  }
}
