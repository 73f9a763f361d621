package dev.semel.internal.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class ClientVersionTest {
  @Test
  void refusesThoseThatLackMethodsOrLoseALeader() {
    assertThat(List.of("3.9.2", "4.0.2", "4.1.2", "4.2.1", "4.3.0", "7.9.1-ccs", "8.1.3-ce"))
        .noneMatch(ClientVersion::supports);
  }

  @Test
  void takesLaterOnesAndThoseItCannotTell() {
    assertThat(List.of("4.2.2", "4.2.10", "4.3.1", "4.10.0", "5.0.0-SNAPSHOT", "8.3.0-ccs", ""))
        .allMatch(ClientVersion::supports);
  }
}
