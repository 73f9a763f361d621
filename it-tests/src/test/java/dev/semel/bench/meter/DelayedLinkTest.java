package dev.semel.bench.meter;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class DelayedLinkTest {
  @Test
  void aReplyComesWholeAndNoSoonerThanTheDelay() throws Exception {
    InetAddress host = InetAddress.getLoopbackAddress();
    Duration delay = Duration.ofMillis(200);
    byte[] reply = new byte[1 << 20];
    new Random(1).nextBytes(reply);
    try (ServerSocket broker = new ServerSocket(0, 1, host);
        DelayedLink link = new DelayedLink(broker.getLocalPort(), delay);
        Socket client = new Socket(host, link.port())) {
      long sentNanos = System.nanoTime();
      client.getOutputStream().write(7);
      try (Socket served = broker.accept()) {
        assertThat(served.getInputStream().read()).isEqualTo(7);
        served.getOutputStream().write(reply);
      }

      assertThat(client.getInputStream().readAllBytes()).isEqualTo(reply);
      assertThat(Duration.ofNanos(System.nanoTime() - sentNanos)).isGreaterThanOrEqualTo(delay);
    }
  }
}
