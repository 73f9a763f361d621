package dev.semel.internal.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class EnvironmentSettingsTest {
  @Test
  void aVariableUnderThePrefixIsASetting() {
    var environment =
        Map.of(
            "LEDGER_STATE_DIR", "/data",
            "LEDGER_CONSUMER_MAX_POLL_RECORDS", "5",
            "LEDGER_CUSTOM_A__B___C", "x",
            "LEDGER_HTTP_LISTEN", "",
            "LEDGERS_NUM_WORKERS", "2",
            "LEDGER_SERVICE_HOST", "10.0.0.1",
            "LEDGER_PORT", "tcp://10.0.0.1:80",
            "LEDGER_DB_PORT_5432_TCP_ADDR", "10.0.0.2");

    assertThat(List.of("LEDGER", "LEDGER_"))
        .allSatisfy(
            prefix ->
                assertThat(EnvironmentSettings.of(environment, prefix))
                    .isEqualTo(
                        Map.of(
                            "state.dir",
                            "/data",
                            "consumer.max.poll.records",
                            "5",
                            "custom.a_b-c",
                            "x")));
  }

  @Test
  void aMisspeltOneIsNamedWithoutItsValue() {
    assertThatThrownBy(() -> EnvironmentSettings.of(Map.of("APP_HTTP_TOKN", "hunter2"), "APP_"))
        .hasMessage(
            "The environment variable APP_HTTP_TOKN names no setting. Did you mean APP_HTTP_TOKEN?");
  }
}
