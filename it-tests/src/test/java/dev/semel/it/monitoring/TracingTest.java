package dev.semel.it.monitoring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Async;
import dev.semel.Message;
import dev.semel.OnFailure;
import dev.semel.Pipeline;
import dev.semel.Running;
import dev.semel.Semel;
import dev.semel.Topic;
import dev.semel.it.Patience;
import dev.semel.it.PipelineTest;
import dev.semel.it.TestKafka;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.api.trace.propagation.W3CTraceContextPropagator;
import io.opentelemetry.context.propagation.ContextPropagators;
import io.opentelemetry.sdk.OpenTelemetrySdk;
import io.opentelemetry.sdk.testing.exporter.InMemorySpanExporter;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.data.SpanData;
import io.opentelemetry.sdk.trace.export.SimpleSpanProcessor;
import io.opentelemetry.sdk.trace.samplers.Sampler;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.LongStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TracingTest extends PipelineTest {
  private static final String PARENT = "00000000000000aa";

  private final InMemorySpanExporter exporter = InMemorySpanExporter.create();

  private static String trace(long number) {
    return "%032x".formatted(number);
  }

  private void sendTraced(long... numbers) {
    kafka.send(
        LongStream.of(numbers)
            .mapToObj(
                n -> {
                  var record = new ProducerRecord<>(input, "k" + n, "" + n);
                  record
                      .headers()
                      .add(
                          "traceparent", "00-%s-%s-01".formatted(trace(n), PARENT).getBytes(UTF_8));
                  return record;
                })
            .toList());
  }

  private void run(Pipeline job, boolean on, Sampler roots) throws InterruptedException {
    var spans =
        SdkTracerProvider.builder()
            .setSampler(Sampler.parentBased(roots))
            .addSpanProcessor(SimpleSpanProcessor.create(exporter))
            .build();
    try (Running running =
        Semel.configure(job)
            .settings(Patience.SETTINGS)
            .settings(
                Map.of(
                    "bootstrap.servers",
                    kafka.servers(),
                    "state.dir",
                    scratch,
                    "run.to.end",
                    true,
                    "tracing.enabled",
                    on))
            .openTelemetry(
                OpenTelemetrySdk.builder()
                    .setTracerProvider(spans)
                    .setPropagators(
                        ContextPropagators.create(W3CTraceContextPropagator.getInstance()))
                    .build())
            .start()) {
      running.await();
    }
    kafka.awaitMarkers();
  }

  /** Returns the names of a span and of all above it, from the top. */
  private List<String> pathTo(String spanId) {
    List<String> path = new ArrayList<>();
    for (String id = spanId; !id.equals(PARENT); ) {
      String wanted = id;
      SpanData span =
          exporter.getFinishedSpanItems().stream()
              .filter(one -> one.getSpanId().equals(wanted))
              .findAny()
              .orElseThrow();
      path.add(0, span.getName());
      id = span.getParentSpanId();
    }
    return path;
  }

  @Test
  void oneTraceReachesFromAnInputThroughAShuffleAndACallToTheOutput() throws Exception {
    kafka.createTopic(input, 2);
    Map<Long, String> callSpans = new ConcurrentHashMap<>();
    pipeline
        .read(numbersIn)
        .mapBatch(batch -> batch.stream().map(Message::value).toList())
        .keyBy(n -> "group" + n % 3)
        .shuffle(Topic.json("grouped", Long.class))
        .mapBlocking(
            Async.named("price"),
            call -> {
              callSpans.put(call.value(), Span.current().getSpanContext().getSpanId());
              return call.value();
            })
        .write(numbersOut);
    sendTraced(LongStream.rangeClosed(1, 50).toArray());

    run(pipeline, true, Sampler.alwaysOff());

    String shuffle = "process " + name + "--grouped-shuffle";
    assertThat(kafka.read(output))
        .hasSize(50)
        .allSatisfy(
            record -> {
              long number = Long.parseLong(record.value());
              String[] context = TestKafka.header(record, "traceparent").split("-", -1);
              assertThat(record.headers()).hasSize(1);
              assertThat(context[1]).isEqualTo(trace(number));
              assertThat(pathTo(context[2]))
                  .containsExactly("process " + input, shuffle, "process the result of price");
              assertThat(pathTo(callSpans.get(number)))
                  .containsExactly("process " + input, shuffle, "call price");
            });
  }

  @Test
  void aDeadLetterAndItsRedriveStayInTheirTrace() throws Exception {
    kafka.createTopic(input, 1);
    sendTraced(7);
    pipeline
        .onFailure(OnFailure.deadLetter())
        .read(numbersIn)
        .map(n -> n / (n - 7))
        .write(numbersOut);

    run(pipeline, true, Sampler.alwaysOff());
    assertThat(exporter.getFinishedSpanItems())
        .isNotEmpty()
        .allMatch(span -> span.getStatus().getStatusCode() == StatusCode.ERROR);
    assertThat(TestKafka.header(kafka.read(name + "-dead-letters").get(0), "traceparent"))
        .contains(trace(7));

    command("redrive", "--execute").succeeds();
    run(copying().onFailure(OnFailure.deadLetter()), true, Sampler.alwaysOff());
    String[] context = TestKafka.header(kafka.read(output).get(0), "traceparent").split("-", -1);
    assertThat(context[1]).isEqualTo(trace(7));
    assertThat(pathTo(context[2])).containsExactly("process " + input);
  }

  @ParameterizedTest
  @CsvSource({"false, 1, 0", "true, 0, 0", "true, 1, 1"})
  void aRecordWithNoContextBeginsATraceOnlyIfThatIsOnAndSampled(
      boolean on, double share, int expected) throws Exception {
    kafka.createTopic(input, 1);
    sendNumbers(0, 1, 1);

    run(copying(), on, Sampler.traceIdRatioBased(share));

    assertThat(exporter.getFinishedSpanItems()).hasSize(expected);
    assertThat(kafka.read(output).get(0).headers()).hasSize(expected);
  }
}
