package dev.semel.it.monitoring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.it.PipelineTest;
import dev.semel.it.ProcessTest;
import dev.semel.it.SemelProcess;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** {@code semel state}, on the example ledger. */
class StateCommandTest extends ProcessTest {
  private SemelProcess state(String... arguments) {
    return semel(
        Stream.concat(Stream.of("state", "ledger"), Stream.of(arguments)).toArray(String[]::new));
  }

  private void pay(String id, long cents) {
    kafka.send(
        "payments", "a7", "{\"id\":\"%s\",\"account\":\"a7\",\"cents\":%d}".formatted(id, cents));
  }

  private void awaitBalance(String id, long count, long balance) {
    PipelineTest.eventually(
        () ->
            assertThat(kafka.valuesByKey("balances").get("a7"))
                .last()
                .isEqualTo(
                    "{\"id\":\"%s\",\"count\":%d,\"balance\":%d}".formatted(id, count, balance)));
  }

  @Test
  void aValueThatIsPutSurvivesAnOldStoreAFailoverAndALostDisk() {
    kafka.createTopic("payments", 3);
    sendPayments(2_500, 2_500);
    run("ledger", "a", "--to-end").succeeds();
    List<String> exported = state("export", "balance").succeeds().lines().toList();
    assertThat(exported)
        .hasSize(2_500)
        .doesNotHaveDuplicates()
        .contains("{\"key\":\"a7\",\"value\":{\"count\":1,\"balance\":-141}}");

    assertThat(
            state("put", "balance", "a7", "{\"count\": 5, \"balanse\": 1000}", "--execute").fails())
        .contains("The state 'balance'");
    assertThat(state("put", "balance", "a7", "{\"count\": 9, \"balance\": 9}").succeeds())
        .contains("Before: {\"count\":1,", "Nothing has changed");
    state("put", "balance", "a7", "{\"balance\": 1000, \"count\": 5}", "--execute").succeeds();
    state("delete", "balance", "a8", "--execute").succeeds();
    assertThat(state("get", "balance", "a8").fails()).contains("nothing for that key");

    SemelProcess first = run("ledger", "a", "--set", "session.timeout.ms=6000");
    pay("x", 1);
    awaitBalance("x", 6, 1_001);
    assertThat(state("delete", "balance", "a7", "--execute").fails()).contains("is running");
    assertThat(state("get", "balance", "a7").succeeds().strip())
        .isEqualTo("{\"count\":6,\"balance\":1001}");

    run("ledger", "empty-disk");
    first.close();
    pay("y", 1);
    awaitBalance("y", 7, 1_002);
  }
}
