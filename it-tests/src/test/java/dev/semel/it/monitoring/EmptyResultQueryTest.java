package dev.semel.it.monitoring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Aggregate;
import dev.semel.StateView;
import dev.semel.it.PipelineTest;
import dev.semel.it.Web;
import java.util.List;
import org.junit.jupiter.api.Test;

class EmptyResultQueryTest extends PipelineTest {
  @Test
  void aKeyWhoseAggregateHasNoResultIsLeftOut() {
    Web web = Web.onFreePort();
    kafka.createTopic(input, 2);
    pipeline
        .read(numbersIn)
        .aggregate("least", Aggregate.<Long>min(n -> n).filter(n -> n > 0))
        .write(numbersOut);
    List.of("a", "b", "c").forEach(key -> kafka.send(input, key, "0"));
    kafka.send(input, "d", "7");
    StateView<String, Long> least =
        start(pipeline, "http.listen", web.listen()).state("least", String.class, Long.class);

    eventually(() -> assertThat(kafka.values(output)).hasSize(4));
    eventually(
        () ->
            assertThat(web.text("/state/least?limit=1"))
                .isEqualTo("[{\"key\":\"d\",\"value\":7}]"));
    assertThat(least.get("a")).isEmpty();
    assertThat(least.range("a", "d", 1)).isEmpty();
  }
}
