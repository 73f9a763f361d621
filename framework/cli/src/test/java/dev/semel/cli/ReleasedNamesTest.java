package dev.semel.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.semel.internal.settings.Settings;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Scripts rely on these names. Add to the lists with each release, and take nothing off. */
class ReleasedNamesTest {
  private static final String KAFKA = " --bootstrap-server --config --set";

  @ParameterizedTest(name = "{0}")
  @ValueSource(
      strings = {
        "demo --watch",
        "broker --port --dir",
        "new --package",
        "run --jar --state-dir --workers --to-end --keep-open --http" + KAFKA,
        "load --topic --partitions --key --null --dry-run --format --delimiter --header-line --encoding --keep-spaces --no-quotes --non-data --skip-line --keep-line"
            + KAFKA,
        "tail --to-end" + KAFKA,
        "status --json --watch" + KAFKA,
        "replay --to --reset-state --keep-state --execute" + KAFKA,
        "redrive --cause --step --letter --execute" + KAFKA,
        "plan --jar --offline --mermaid" + KAFKA,
        "adopt --jar --from --store --skip --reread --execute" + KAFKA
      })
  void aCommandKeepsItsFlags(String released) {
    List<String> words = List.of(released.split(" ", -1));

    String help = Outcome.of(words.get(0), "--help").out();

    assertThat(help.split("[^\\w-]+", -1)).containsAll(words).contains("--verbose");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "processing.guarantee=exactly_once",
        "processing.guarantee=exactly_once_v2",
        "processing.guarantee=at_least_once",
        "processing.guarantee=at_most_once",
        "commit.interval.ms=100",
        "num.workers=2",
        "num.standby.replicas=1",
        "state.dir=state",
        "state.memory.bytes=8388608",
        "replication.factor=3",
        "http.listen=8080",
        "http.token=secret",
        "http.advertised=host:8080",
        "run.to.end=true",
        "run.keep.open=false",
        "connect.timeout.ms=100",
        "shutdown.timeout.ms=100",
        "consumer.max.poll.records=1",
        "producer.linger.ms=1",
        "admin.retries=1",
        "custom.anything=1"
      })
  void aSettingKeepsItsName(String released) {
    String[] setting = released.split("=", -1);

    assertThatCode(
            () ->
                Settings.of(Map.of("bootstrap.servers", "localhost:9092", setting[0], setting[1])))
        .doesNotThrowAnyException();
  }
}
