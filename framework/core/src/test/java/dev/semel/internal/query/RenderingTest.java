package dev.semel.internal.query;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import dev.semel.Json;
import dev.semel.internal.state.StateKind;
import dev.semel.internal.state.StateSpec;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.junit.jupiter.api.Test;

class RenderingTest {
  sealed interface Status {}

  record Open() implements Status {}

  record Closed(BigDecimal paidSum) implements Status {}

  static class Id {
    public int n = 7;
  }

  static class Opaque {
    public String getText() {
      throw new UnsupportedOperationException();
    }

    @Override
    public String toString() {
      return "opaque";
    }
  }

  private static String shown(StateKind kind, Serde<?> serde, Object found) {
    StateSpec state = new StateSpec("state", kind, serde, null, null, 0);
    return Rendering.json(Rendering.of(state, found));
  }

  @Test
  void aValueIsShownAsItsSerdeWritesIt() {
    var mapper = new ObjectMapper().setPropertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE);
    Serde<Status> serde = Json.serde(Status.class, mapper);

    assertThat(shown(StateKind.Declared.VALUE, serde, new Closed(new BigDecimal("19.900"))))
        .isEqualTo("{\"@type\":\"Closed\",\"paid_sum\":19.900}");
    assertThat(shown(StateKind.Declared.LIST, serde, List.of(new Open())))
        .isEqualTo("[{\"@type\":\"Open\"}]");
    assertThat(shown(StateKind.Declared.MAP, serde, Map.of(new Id(), new Open())))
        .isEqualTo("{\"{\\\"n\\\":7}\":{\"@type\":\"Open\"}}");
  }

  @Test
  void anyOtherIsShownAsJsonOrElseAsText() {
    assertThat(shown(StateKind.Declared.VALUE, Json.serde(Status.class), 1.5)).isEqualTo("1.5");
    assertThat(shown(StateKind.Declared.MAP, Serdes.Long(), Map.of(1L, 2L))).isEqualTo("{\"1\":2}");
    assertThat(shown(StateKind.Declared.LIST, Serdes.String(), List.of(new Opaque())))
        .isEqualTo("[\"opaque\"]");
  }
}
