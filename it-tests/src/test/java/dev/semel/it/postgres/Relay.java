package dev.semel.it.postgres;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.harness.Wait;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;

/**
 * Passes connections on to a server on loopback, and spoils one where its client sends some text.
 */
final class Relay implements AutoCloseable {
  enum Harm {
    /** The server never gets the text. */
    CUT,
    /** It gets it, and the client gets no reply. */
    LOSE_REPLY,
    /**
     * It gets half of that packet, and then nothing until {@link #thaw}. The client goes on anew.
     */
    FREEZE
  }

  private record Trap(String text, Harm harm, CountDownLatch sprung) {}

  private final ServerSocket listener;
  private final List<Socket> sockets = new CopyOnWriteArrayList<>();
  private final AtomicReference<Trap> trap = new AtomicReference<>();
  private final CountDownLatch thawed = new CountDownLatch(1);

  Relay(int serverPort) throws IOException {
    listener = new ServerSocket(0, 50, InetAddress.getAllByName("127.0.0.1")[0]);
    background(
        () -> {
          while (true) {
            Socket client = listener.accept();
            Socket server = new Socket(listener.getInetAddress(), serverPort);
            sockets.addAll(List.of(client, server));
            background(() -> forward(client, server));
            background(() -> answer(server, client));
          }
        });
  }

  int port() {
    return listener.getLocalPort();
  }

  /** Sets a trap, runs what is to spring it, and waits for that. */
  void spoil(String text, Harm harm, Runnable cause) throws InterruptedException {
    Trap set = new Trap(text, harm, new CountDownLatch(1));
    trap.set(set);
    cause.run();
    assertThat(set.sprung.await(Wait.LIMIT.toSeconds(), TimeUnit.SECONDS))
        .as("the trap at " + text)
        .isTrue();
  }

  void thaw() {
    thawed.countDown();
  }

  private boolean forward(Socket client, Socket server) throws Exception {
    byte[] buffer = new byte[1 << 16];
    try (client;
        server) {
      for (int length; (length = client.getInputStream().read(buffer)) > 0; ) {
        Trap set = trap.get();
        if (set == null
            || !new String(buffer, 0, length, ISO_8859_1).contains(set.text)
            || !trap.compareAndSet(set, null)) {
          server.getOutputStream().write(buffer, 0, length);
          continue;
        }
        client.close();
        int passed = set.harm == Harm.CUT ? 0 : set.harm == Harm.FREEZE ? length / 2 : length;
        server.getOutputStream().write(buffer, 0, passed);
        set.sprung.countDown();
        if (set.harm == Harm.FREEZE
            && thawed.await(Wait.LIMIT.multipliedBy(2).toSeconds(), TimeUnit.SECONDS)) {
          server.getOutputStream().write(buffer, passed, length - passed);
        }
        Thread.sleep(200); // For the server to act on it.
        break;
      }
    }
    return true;
  }

  private static boolean answer(Socket server, Socket client) throws IOException {
    try (client) {
      server.getInputStream().transferTo(client.getOutputStream());
    }
    return true;
  }

  /** The work ends, by an exception, once its socket is closed. */
  private static void background(Callable<Boolean> work) {
    Thread thread = new Thread(new FutureTask<>(work), "relay");
    thread.setDaemon(true);
    thread.start();
  }

  @Override
  public void close() throws IOException {
    thaw();
    listener.close();
    for (Socket socket : sockets) {
      socket.close();
    }
  }
}
