package dev.semel.bench.meter;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.common.utils.Utils;

/**
 * A port on loopback that leads to another, and lengthens each round trip. It holds back only what
 * returns, which a client cannot tell from a delay both ways. Many replies can be on their way.
 */
final class DelayedLink implements AutoCloseable {
  private static final int CHUNK_BYTES = 256 << 10;
  private static final int MAX_CHUNKS = 256;

  /** An empty one ends its connection. */
  @SuppressWarnings("ArrayRecordComponent") // No one compares them.
  private record Chunk(byte[] bytes, long dueNanos) {}

  private interface Work {
    void run() throws IOException, InterruptedException;
  }

  private final InetAddress host = InetAddress.getLoopbackAddress();
  private final ServerSocket listener = new ServerSocket(0, 200, host);
  private final int targetPort;
  private final long delayNanos;

  DelayedLink(int targetPort, Duration roundTrip) throws IOException {
    this.targetPort = targetPort;
    this.delayNanos = roundTrip.toNanos();
    spawn(this::accept, () -> {});
  }

  int port() {
    return listener.getLocalPort();
  }

  private void accept() throws IOException {
    while (true) {
      Socket client = listener.accept();
      Socket server = new Socket();
      spawn(
          () -> serve(client, server),
          () -> {
            Utils.closeQuietly(client, "a client's socket");
            Utils.closeQuietly(server, "the broker's socket");
          });
    }
  }

  private void serve(Socket client, Socket server) throws IOException, InterruptedException {
    client.setTcpNoDelay(true);
    server.setTcpNoDelay(true);
    server.connect(new InetSocketAddress(host, targetPort));
    BlockingQueue<Chunk> replies = new ArrayBlockingQueue<>(MAX_CHUNKS);
    spawn(() -> forward(client, server), () -> Utils.closeQuietly(server, "the broker's socket"));
    spawn(() -> collect(server, replies), () -> {});
    for (Chunk chunk = replies.take(); chunk.bytes.length > 0; chunk = replies.take()) {
      while (chunk.dueNanos - System.nanoTime() > 0) {
        LockSupport.parkNanos(chunk.dueNanos - System.nanoTime());
      }
      client.getOutputStream().write(chunk.bytes);
    }
  }

  private static void forward(Socket from, Socket to) throws IOException {
    byte[] buffer = new byte[CHUNK_BYTES];
    for (int length; (length = from.getInputStream().read(buffer)) > 0; ) {
      to.getOutputStream().write(buffer, 0, length);
    }
  }

  private void collect(Socket from, BlockingQueue<Chunk> replies)
      throws IOException, InterruptedException {
    byte[] buffer = new byte[CHUNK_BYTES];
    try {
      for (int length; (length = from.getInputStream().read(buffer)) > 0; ) {
        replies.put(new Chunk(Arrays.copyOf(buffer, length), System.nanoTime() + delayNanos));
      }
    } finally {
      replies.put(new Chunk(new byte[0], 0));
    }
  }

  private static void spawn(Work work, Runnable atEnd) {
    Thread thread =
        new Thread(
            () -> {
              try {
                work.run();
              } catch (IOException | InterruptedException e) {
                // One side has gone, and the other learns of it from its socket.
              } finally {
                atEnd.run();
              }
            },
            "delayed-link");
    thread.setDaemon(true);
    thread.start();
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }
}
