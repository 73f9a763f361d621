package dev.semel.chaos.cluster;

import dev.semel.chaos.proxy.Proxy;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.concurrent.ThreadLocalRandom;

/**
 * A broker's id and ports. Checkers use the direct port. Workers are told the proxy's port, which
 * leads to the hidden one.
 */
record Node(int id, int direct, int hidden, int proxy, int internal, int controller) {
  /**
   * Below the range of outgoing connections, one of which could otherwise take the port of a broker
   * while it is down.
   */
  private static int nextPort = ThreadLocalRandom.current().nextInt(20_000, 30_000);

  static Node behind(Proxy proxy, int id) {
    int hidden = freePort();
    return new Node(id, freePort(), hidden, proxy.open(id, hidden), freePort(), freePort());
  }

  private static synchronized int freePort() {
    for (int tries = 1; ; tries++) {
      try (var probe = new ServerSocket()) {
        probe.bind(new InetSocketAddress(InetAddress.getAllByName(Proxy.HOST)[0], nextPort++));
        return probe.getLocalPort();
      } catch (IOException e) {
        if (tries == 100) {
          throw new IllegalStateException("Found no free port.", e);
        }
      }
    }
  }
}
