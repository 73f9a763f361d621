package dev.semel.chaos.proxy;

import static org.apache.kafka.common.utils.Utils.closeQuietly;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** One client's connection to one broker, with a thread for each direction. */
final class Link {
  private final Socket client;
  private final Socket server = new Socket();
  private final int broker;
  private final List<Rule> rules;
  private final Map<Integer, Request> unanswered = new ConcurrentHashMap<>();
  private volatile String worker = "";

  Link(Socket client, int broker, List<Rule> rules) {
    this.client = client;
    this.broker = broker;
    this.rules = rules;
  }

  String worker() {
    return worker;
  }

  /** Returns when the connection is over. */
  void run(InetSocketAddress target) {
    try {
      client.setTcpNoDelay(true);
      server.setTcpNoDelay(true);
      server.connect(target);
      Proxy.spawn(this::passRequests);
      passReplies();
    } catch (IOException | InterruptedException e) {
      // Either side has gone, and the other learns of it below.
    } finally {
      cut();
    }
  }

  private void passRequests() {
    try {
      var in = new DataInputStream(new BufferedInputStream(client.getInputStream()));
      while (true) {
        byte[] frame = read(in);
        Request request = new Request(broker, frame);
        worker = request.worker();
        for (Rule rule : rules) {
          if (!rule.onRequest(request)) {
            cut();
            return;
          }
        }
        unanswered.put(request.correlationId(), request);
        write(server, frame);
      }
    } catch (IOException | InterruptedException e) {
      // Only this half is closed, so that a rule still sees the reply to a dead worker.
      closeQuietly(server::shutdownOutput, "the requests to a broker");
    }
  }

  private void passReplies() throws IOException, InterruptedException {
    var in = new DataInputStream(new BufferedInputStream(server.getInputStream()));
    while (true) {
      byte[] frame = read(in);
      Request request = unanswered.remove(ByteBuffer.wrap(frame).getInt());
      for (Rule rule : rules) {
        if (!rule.onReply(request, frame)) {
          return;
        }
      }
      write(client, frame);
    }
  }

  private static byte[] read(DataInputStream in) throws IOException {
    byte[] frame = new byte[in.readInt()];
    in.readFully(frame);
    return frame;
  }

  private static void write(Socket to, byte[] frame) throws IOException {
    to.getOutputStream()
        .write(ByteBuffer.allocate(4 + frame.length).putInt(frame.length).put(frame).array());
  }

  void cut() {
    closeQuietly(client, "a client's socket");
    closeQuietly(server, "a broker's socket");
  }
}
