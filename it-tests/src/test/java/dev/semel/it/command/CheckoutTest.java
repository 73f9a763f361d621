package dev.semel.it.command;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Topic;
import dev.semel.examples.Checkout;
import dev.semel.testing.Simulation;
import java.time.Duration;
import org.apache.kafka.common.serialization.Serdes;
import org.junit.jupiter.api.Test;

class CheckoutTest {
  private static Topic<String, String> text(String name) {
    return Topic.of(name, Serdes.String(), Serdes.String());
  }

  @Test
  void anUnpaidOrderRaisesItsAlertThoughNoRecordFollowsAndALaterPaymentGetsItsReceipt() {
    Simulation simulation = Simulation.withoutFaults().start(new Checkout().pipeline());
    simulation.send(text("orders"), "o1", "{\"id\":\"o1\",\"customer\":\"c\",\"cents\":900}");

    assertThat(simulation.advance(Duration.ofMinutes(14)).records(text("alerts"))).isEmpty();
    assertThat(simulation.advance(Duration.ofMinutes(4)).values(text("alerts"), "o1")).hasSize(1);

    simulation.send(text("payments-received"), "o1", "{\"id\":\"p1\",\"cents\":900}");
    assertThat(simulation.values(text("receipts"), "o1")).hasSize(1);
  }
}
