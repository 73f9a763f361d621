package dev.semel.it.monitoring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Aggregate;
import dev.semel.OnFailure;
import dev.semel.Running;
import dev.semel.Topic;
import dev.semel.harness.PostgresServer;
import dev.semel.it.PipelineTest;
import dev.semel.it.TestPostgres;
import dev.semel.it.Web;
import dev.semel.postgres.Postgres;
import java.time.Duration;
import org.apache.kafka.common.serialization.Serdes;
import org.junit.jupiter.api.Test;

class DashboardTest extends PipelineTest {
  private static final String MARKUP = "<img src=x onerror=alert(1)>";

  @Test
  void showsARunningPipelineAndKeepsOtherPeoplesTextAsText() throws Exception {
    try (Browser browser = new Browser(scratch)) {
      kafka.createTopic(input, 2);
      pipeline
          .onFailure(OnFailure.deadLetter())
          .read(Topic.of(input, Serdes.String(), Serdes.String()))
          .map(Long::parseLong)
          .named("<b>parse</b>")
          .aggregate("sum", Aggregate.sum(n -> n))
          .write(numbersOut);
      Web web = Web.onFreePort();
      Running running =
          start(
              pipeline,
              "http.listen",
              web.listen(),
              "http.token",
              "hunter2",
              "group.instance.id",
              "one");
      kafka.send(input, MARKUP, "9007199254740993");
      kafka.send(input, MARKUP, MARKUP);

      browser.open(web.url("/").replace("//", "//anyone:hunter2@"));

      eventually(() -> assertThat(browser.texts("#health")).containsExactly("ready"));
      eventually(
          () ->
              assertThat(browser.texts("#dead td"))
                  .contains("<b>parse</b>", MARKUP)
                  .anyMatch(text -> text.contains("NumberFormatException")));
      eventually(
          () ->
              assertThat(browser.texts("#partitions td"))
                  .contains(input + "-0", input + "-1", "one", "2"));
      assertThat(browser.texts("#graph text"))
          .contains("<b>parse</b>", "aggregate sum", "state: sum");
      assertThat(browser.texts("img, b")).isEmpty();
      eventually(
          () -> {
            sendNumbers(0, 100, 10);
            assertThat(browser.texts("#graph text"))
                .anyMatch(text -> text.matches("[1-9][\\d,]*/s.*"));
          });
      assertThat(browser.texts(".curve")).hasSize(3);
      browser.enter("#key", MARKUP);
      eventually(() -> assertThat(browser.texts("#answer")).containsExactly("9007199254740993"));
      assertThat(browser.errors()).isEmpty();

      browser.enter("#key", "..");
      eventually(
          () ->
              assertThat(browser.texts("#answer"))
                  .containsExactly("The state has nothing for that key."));
      running.close();
      eventually(() -> assertThat(browser.texts("#health")).containsExactly("no answer"));
    }
  }

  @Test
  void showsTheLagAndTheLastErrorOfASink() throws Exception {
    try (Browser browser = new Browser(scratch);
        PostgresServer database = TestPostgres.start()) {
      kafka.createTopic(input, 1);
      database.execute(
          "CREATE TABLE numbers (n bigint CONSTRAINT \"%s\" CHECK (n <> 0))".formatted(MARKUP));
      pipeline
          .read(numbersIn)
          .write(Postgres.at(database.url()).append("numbers", Long.class).value("n"))
          .onFailure(
              OnFailure.stop().afterRetries(1_000, Duration.ofMillis(100), Duration.ofMillis(200)));
      Web web = Web.onFreePort();
      start(pipeline, "http.listen", web.listen());
      sendNumbers(0, 3, 1);

      browser.open(web.url("/"));

      eventually(
          () ->
              assertThat(browser.texts("#sinks td"))
                  .startsWith("numbers", "failing")
                  .doesNotContain("0")
                  .last()
                  .asString()
                  .contains(MARKUP));
      assertThat(browser.texts("#holds li"))
          .anyMatch(text -> text.contains("has been failing since"));
      assertThat(browser.texts("img")).isEmpty();
      database.execute("ALTER TABLE numbers DROP CONSTRAINT \"%s\"".formatted(MARKUP));
      eventually(
          () -> assertThat(browser.texts("#sinks td")).startsWith("numbers", "writing", "0"));
      assertThat(browser.errors()).isEmpty();
    }
  }
}
