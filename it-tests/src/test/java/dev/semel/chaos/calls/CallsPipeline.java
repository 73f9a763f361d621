package dev.semel.chaos.calls;

import dev.semel.Async;
import dev.semel.OnFailure;
import dev.semel.Pipeline;
import dev.semel.PipelineProvider;
import dev.semel.Topic;
import dev.semel.state.State;
import dev.semel.state.ValueState;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.concurrent.TimeoutException;
import org.apache.kafka.common.serialization.Serdes;

/** Sends each number to an HTTP service, and counts the answers per key. */
public final class CallsPipeline implements PipelineProvider {
  private static final State<ValueState<Long>> COUNT = State.json("count", Long.class, 0L);

  private final String name = System.getProperty("calls.name");
  private final URI service = URI.create(System.getProperty("calls.service"));

  static boolean invalid(long n) {
    return n % 50 == 9;
  }

  @Override
  public Pipeline pipeline() {
    HttpClient http = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    Pipeline pipeline =
        Pipeline.named(name)
            .onFailure(
                OnFailure.stop()
                    .afterRetries(100, Duration.ofMillis(300), Duration.ofSeconds(2))
                    .when(IOException.class))
            .onFailure(
                OnFailure.stop()
                    .afterRetries(100, Duration.ofMillis(1), Duration.ofMillis(1))
                    .when(TimeoutException.class))
            .onFailure(OnFailure.deadLetter());
    pipeline
        .read(Topic.json(name + "-in", Long.class))
        .filter(
            n -> {
              if (invalid(n)) {
                throw new IllegalArgumentException("Invalid");
              }
              return true;
            })
        .mapAsync(
            Async.named("service"),
            call ->
                http.sendAsync(
                        HttpRequest.newBuilder(
                                service.resolve(
                                    call.value()
                                        + "/"
                                        + call.attempt()
                                        + "/"
                                        + call.idempotencyKey()))
                            .build(),
                        HttpResponse.BodyHandlers.discarding())
                    .thenApply(
                        response ->
                            switch (response.statusCode()) {
                              case 204 -> call.value();
                              case 503 -> throw new UncheckedIOException(new IOException("Busy"));
                              default -> throw new IllegalStateException("Refused");
                            }))
        .<String>process(
            (message, context) -> {
              var count = context.state(COUNT);
              count.set(count.get() + 1);
              context.emit("answer " + message.value());
              context.emit("count " + message.key() + " " + count.get());
            },
            COUNT)
        .write(Topic.of(name + "-out", Serdes.String(), Serdes.String()));
    return pipeline;
  }
}
