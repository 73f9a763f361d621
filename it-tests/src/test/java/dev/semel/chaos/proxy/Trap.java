package dev.semel.chaos.proxy;

import dev.semel.harness.Wait;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.kafka.common.protocol.Errors;

/**
 * Stops a worker at one step. The first such request springs the trap, which then also holds that
 * worker's retries. A held request outlives its sender, as one that is late in a network does.
 *
 * <pre>
 * requests held ─ deliver ─▶ replies held
 * from either: release ─▶ all goes on;  cut ─▶ what is held is lost, with its connection
 * </pre>
 *
 * <p>Thread-safe.
 */
public final class Trap implements Rule {
  private enum Phase {
    HOLDING_REQUESTS,
    HOLDING_REPLIES,
    RELEASED,
    CUT
  }

  private final Predicate<String> workers;
  private final Step step;
  private final Set<String> sentRecords = new HashSet<>();
  private final List<Request> caught = new ArrayList<>();
  private Phase phase = Phase.HOLDING_REQUESTS;
  private volatile Request first;
  private volatile Set<Errors> answer;

  Trap(Predicate<String> workers, Step step) {
    this.workers = workers;
    this.step = step;
  }

  /** Waits until a request is held. */
  public Trap await() {
    Wait.until("a worker to reach the step: " + step, () -> first != null);
    return this;
  }

  public String worker() {
    return first.worker();
  }

  /** Returns the broker that the first held request was sent to. */
  public int broker() {
    return first.broker();
  }

  /** Lets the broker have the request, holds its reply, and returns the errors in that. */
  public Set<Errors> deliver() {
    await().enter(Phase.HOLDING_REPLIES);
    return Wait.retrying("the broker's answer to the step: " + step, () -> answer);
  }

  public void release() {
    enter(Phase.RELEASED);
  }

  @Override
  public void cut() {
    enter(Phase.CUT);
  }

  private synchronized void enter(Phase next) {
    if (holding()) {
      phase = next;
      notifyAll();
    }
  }

  private boolean holding() {
    return phase == Phase.HOLDING_REQUESTS || phase == Phase.HOLDING_REPLIES;
  }

  @Override
  public synchronized boolean onRequest(Request request) throws InterruptedException {
    if (!holding() || !catches(request)) {
      return true;
    }
    caught.add(request);
    first = caught.get(0);
    while (phase == Phase.HOLDING_REQUESTS) {
      wait();
    }
    return phase != Phase.CUT;
  }

  private boolean catches(Request request) {
    String worker = request.worker();
    if (first == null ? !workers.test(worker) : !worker().equals(worker)) {
      return false;
    }
    if (Step.RECORDS.matches(request)) {
      sentRecords.add(worker);
    }
    return step.matches(request) && (!step.afterRecords() || sentRecords.contains(worker));
  }

  @Override
  public synchronized boolean onReply(Request request, byte[] reply) throws InterruptedException {
    if (!caught.contains(request)) {
      return true;
    }
    if (answer == null) {
      answer = request.errorsIn(reply);
    }
    while (holding()) {
      wait();
    }
    return phase != Phase.CUT;
  }
}
