package dev.semel.chaos.proxy;

import dev.semel.harness.Wait;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.kafka.common.utils.Utils;

/**
 * Stands between the workers and the brokers, which advertise its ports. It reads Kafka's framing,
 * so a fault can be aimed at one step of one worker without a hook in Semel. Thread-safe.
 */
public final class Proxy implements AutoCloseable {
  public static final String HOST = "127.0.0.1";

  private final List<ServerSocket> listeners = new CopyOnWriteArrayList<>();
  private final Set<Link> links = ConcurrentHashMap.newKeySet();
  private final List<Rule> rules = new CopyOnWriteArrayList<>();

  /** Returns a new port that leads to a broker's port. */
  public int open(int broker, int brokerPort) {
    InetAddress host = Wait.unchecked(() -> InetAddress.getAllByName(HOST)[0]);
    ServerSocket listener = Wait.unchecked(() -> new ServerSocket(0, 200, host));
    listeners.add(listener);
    spawn(() -> accept(listener, broker, new InetSocketAddress(host, brokerPort)));
    return listener.getLocalPort();
  }

  private void accept(ServerSocket listener, int broker, InetSocketAddress target) {
    try {
      while (true) {
        Link link = new Link(listener.accept(), broker, rules);
        links.add(link);
        spawn(
            () -> {
              link.run(target);
              links.remove(link);
            });
      }
    } catch (IOException e) {
      // The proxy was closed.
    }
  }

  static void spawn(Runnable work) {
    Thread thread = new Thread(work, "chaos-proxy");
    thread.setDaemon(true);
    thread.start();
  }

  public Trap trap(String worker, Step step) {
    return add(new Trap(worker::equals, step));
  }

  /** Sets a trap for whichever worker reaches the step first. */
  public Trap trapAny(Step step) {
    return add(new Trap(worker -> true, step));
  }

  public Delay delay(String worker, Step step, Duration duration) {
    return add(new Delay(r -> r.worker().equals(worker) && step.matches(r), duration));
  }

  /** Counts a worker's answered steps from now on. */
  public Delay count(String worker, Step step) {
    return delay(worker, step, Duration.ZERO);
  }

  /** Makes the brokers look, to new connections, like ones that have no topic ids. */
  public void hideTopicIds() {
    rules.add(new NoTopicIds());
  }

  private <R extends Rule> R add(R rule) {
    rules.add(rule);
    return rule;
  }

  /** Cuts all of a worker's connections, and returns how many it had. */
  public int cut(String worker) {
    List<Link> own = links.stream().filter(link -> link.worker().equals(worker)).toList();
    own.forEach(Link::cut);
    return own.size();
  }

  /** Forgets all traps and delays. What they still hold is lost. */
  public void reset() {
    rules.forEach(Rule::cut);
    rules.clear();
  }

  @Override
  public void close() {
    listeners.forEach(listener -> Utils.closeQuietly(listener, "a port of the proxy"));
    reset();
    links.forEach(Link::cut);
  }
}
