package dev.semel.it.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.semel.Aggregate;
import dev.semel.Pipeline;
import dev.semel.Running;
import dev.semel.StateUnavailableException;
import dev.semel.Topic;
import dev.semel.spring.SemelPipelines;
import dev.semel.testing.EmbeddedBroker;
import io.opentelemetry.sdk.OpenTelemetrySdk;
import io.opentelemetry.sdk.testing.exporter.InMemorySpanExporter;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.data.SpanData;
import io.opentelemetry.sdk.trace.export.SimpleSpanProcessor;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringSerializer;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/** A service with two pipelines, as its probes and Actuator show it. */
@Tag("integration")
@Timeout(300)
class StarterTest {
  @EnableAutoConfiguration
  static class Service {
    final InMemorySpanExporter spans = InMemorySpanExporter.create();

    @Bean
    OpenTelemetrySdk telemetry() {
      return OpenTelemetrySdk.builder()
          .setTracerProvider(
              SdkTracerProvider.builder()
                  .addSpanProcessor(SimpleSpanProcessor.create(spans))
                  .build())
          .build();
    }

    @Bean
    Pipeline totals() {
      Pipeline pipeline = Pipeline.named("running-totals");
      pipeline
          .read(Topic.json("amounts", Long.class))
          .aggregate("total", Aggregate.sum(n -> n))
          .write(Topic.json("totals", Long.class));
      return pipeline;
    }

    @Bean
    Pipeline copies() {
      Pipeline pipeline = Pipeline.named("copies");
      pipeline
          .read(Topic.of("amounts", Serdes.String(), Serdes.String()))
          .write(Topic.of("copies", Serdes.String(), Serdes.String()));
      return pipeline;
    }
  }

  @TempDir Path scratch;
  private EmbeddedBroker broker;
  private ConfigurableApplicationContext service;

  @BeforeEach
  void startBroker() throws Exception {
    broker = EmbeddedBroker.start(scratch.resolve("kafka"), 0, Map.of());
    try (Admin admin = Admin.create(Map.of("bootstrap.servers", broker.bootstrapServers()))) {
      admin.createTopics(List.of(new NewTopic("amounts", 1, (short) 1))).all().get();
    }
  }

  @AfterEach
  void stopAll() {
    if (service != null) {
      service.close();
    }
    broker.close();
  }

  private void startService(String... more) {
    StandardEnvironment environment = new StandardEnvironment();
    environment.getPropertySources().remove("systemProperties"); // The build sets semel.root.
    environment
        .getPropertySources()
        .addFirst(
            new SystemEnvironmentPropertySource(
                "test-systemEnvironment",
                Map.of(
                    "SEMEL_SERVICE_HOST",
                    "10.0.0.1",
                    "SEMEL_PIPELINES_RUNNING_TOTALS_TRACING_ENABLED",
                    "true",
                    "SEMEL_STATE_DIR",
                    scratch.resolve("state").toString())));
    service =
        new SpringApplicationBuilder(Service.class)
            .environment(environment)
            .properties(
                "server.address=127.0.0.1",
                "server.port=0",
                "spring.main.banner-mode=off",
                "management.endpoint.health.probes.enabled=true",
                "management.endpoint.health.show-details=always",
                "management.endpoints.web.exposure.include=health,prometheus",
                "spring.kafka.bootstrap-servers=" + broker.bootstrapServers(),
                "spring.kafka.consumer.group-id=listeners",
                "spring.kafka.properties.auto.offset.reset=latest",
                "spring.kafka.properties.isolation.level=read_uncommitted",
                "spring.kafka.properties.schema.registry.url=for-a-plug-in",
                "semel.session-timeout-ms=6000",
                "semel.shutdown.timeout.ms=3000",
                "semel.pipelines.running-totals.group.instance.id=pod-0")
            .properties(more)
            .run();
  }

  private void send(String value) {
    try (var producer =
        new KafkaProducer<>(
            Map.of("bootstrap.servers", broker.bootstrapServers()),
            new StringSerializer(),
            new StringSerializer())) {
      var unused = producer.send(new ProducerRecord<>("amounts", "ada", value));
    }
  }

  /** Returns the status, a space and the body. */
  private String get(String path) throws Exception {
    URI address =
        URI.create(
            "http://127.0.0.1:"
                + service.getEnvironment().getProperty("local.server.port")
                + "/actuator/"
                + path);
    var response =
        HttpClient.newHttpClient()
            .send(HttpRequest.newBuilder(address).build(), HttpResponse.BodyHandlers.ofString());
    return response.statusCode() + " " + response.body();
  }

  private static void eventually(ThrowingRunnable assertion) {
    await()
        .atMost(Duration.ofSeconds(90))
        .pollInterval(Duration.ofMillis(200))
        .ignoreException(StateUnavailableException.class)
        .untilAsserted(assertion);
  }

  @Test
  void itRunsThePipelinesAndIsDownOnceABadRecordStopsOne() throws Exception {
    send("5");
    startService();
    Running totals = service.getBean(SemelPipelines.class).running("running-totals");
    Running copies = service.getBean(SemelPipelines.class).running("copies");

    eventually(
        () -> assertThat(totals.state("total", String.class, Long.class).get("ada")).contains(5L));
    eventually(() -> assertThat(get("health/readiness")).startsWith("200"));
    assertThat(get("health/semel"))
        .startsWith("200")
        .contains("\"UP\"", "running-totals", "copies");
    assertThat(get("prometheus"))
        .contains("semel_records_in_total{instance=\"pod-0\",pipeline=\"running-totals\"} 1.0")
        .doesNotContain("pod-0\",pipeline=\"copies");
    assertThat(scratch.resolve("state/running-totals")).isDirectory();
    assertThat(service.getBean(Service.class).spans.getFinishedSpanItems())
        .map(SpanData::getName)
        .containsExactly("process amounts");

    send("not a number");

    eventually(
        () ->
            assertThat(get("health"))
                .startsWith("503")
                .contains("\"DOWN\"", "It has failed", "offset 1"));
    assertThat(List.of(get("health/liveness"), get("health/readiness")))
        .allMatch(answer -> answer.startsWith("503"));
    assertThat(copies.status()).isEqualTo(Running.Status.RUNNING);
    service.close();
    assertThat(copies.stopped()).isDone();
  }

  @Test
  void itIsLiveButNotReadyWhileKafkaIsAway() throws Exception {
    startService();
    eventually(() -> assertThat(get("health/readiness")).startsWith("200"));

    broker.close();

    eventually(() -> assertThat(get("health/readiness")).startsWith("503"));
    assertThat(get("health/semel")).contains("OUT_OF_SERVICE");
    assertThat(get("health/liveness")).startsWith("200");
  }

  @Test
  void aMisspeltSettingFailsTheStart() {
    assertThatThrownBy(() -> startService("semel.num.worker=2"))
        .rootCause()
        .hasMessageContaining("Did you mean num.workers?");
    assertThatThrownBy(() -> startService("semel.pipelines.copys.num.workers=2"))
        .rootCause()
        .hasMessageContaining("is of none of the pipelines");
  }
}
