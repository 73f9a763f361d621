package dev.semel.harness;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Ports of loopback for servers that bind them later. This JVM gives each out once. They lie below
 * the range from which the system picks, so no other socket takes one in the meantime, or while its
 * server is down.
 */
public final class Ports {
  private static int next = ThreadLocalRandom.current().nextInt(20_000, 30_000);

  private Ports() {}

  public static synchronized int free() {
    for (int tries = 1; ; tries++) {
      try (var probe = new ServerSocket()) {
        probe.bind(new InetSocketAddress(InetAddress.getAllByName("127.0.0.1")[0], next++));
        return probe.getLocalPort();
      } catch (IOException e) {
        if (tries == 100) {
          throw new IllegalStateException("Found no free port.", e);
        }
      }
    }
  }
}
