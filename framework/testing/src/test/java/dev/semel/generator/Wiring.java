package dev.semel.generator;

import static java.time.Duration.ofMillis;

import dev.semel.Flow;
import dev.semel.OnFailure;
import dev.semel.Pipeline;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;

/** What one step is added to the real pipeline through. It lasts for one run. */
public final class Wiring {
  /** More than any segment's flaky values need together. */
  private static final int ENOUGH_RETRIES = 10_000;

  public final String name;
  public final Pipeline pipeline;

  /** The shape of all that the step takes. */
  public final Shape shape;

  /** See {@link Log#horizon}. */
  public final long horizon;

  private final Node node;
  private final Case.Retries retries;
  private final Map<String, Flow<String, String>> flows;
  private final Map<String, Integer> runs = new HashMap<>();

  private Wiring(
      Pipeline pipeline,
      Case of,
      Node node,
      Shape shape,
      long horizon,
      Map<String, Flow<String, String>> flows) {
    this.name = node.name();
    this.pipeline = pipeline;
    this.shape = shape;
    this.horizon = horizon;
    this.node = node;
    this.retries = of.retries();
    this.flows = flows;
  }

  static Pipeline pipelineOf(Case of) {
    Pipeline pipeline = Pipeline.named("job");
    if (of.nodes().stream().map(Node::trouble).anyMatch(one -> one.any() && !one.ownPolicy())) {
      policies(of.retries()).forEach(pipeline::onFailure);
    }
    Layout layout = new Layout(of);
    long horizon = new Log(of, layout).horizon;
    Map<String, Flow<String, String>> flows = new HashMap<>();
    for (Node node : of.nodes()) {
      flows.put(
          node.name(),
          node.step().build(new Wiring(pipeline, of, node, layout.into(node), horizon, flows)));
    }
    return pipeline;
  }

  private static List<OnFailure> policies(Case.Retries retries) {
    Duration wait = ofMillis(retries.waitMillis());
    return List.of(
        OnFailure.stop()
            .afterRetries(ENOUGH_RETRIES, wait, wait.multipliedBy(2))
            .when(TimeoutException.class),
        OnFailure.deadLetter().afterRetries(retries.ofBad(), wait, wait).when(Trouble.Bad.class));
  }

  public Flow<String, String> in() {
    return flows.get(node.inputs().get(0)).withSerde(Values.SERDE);
  }

  public Flow<String, String> other() {
    return flows.get(node.inputs().get(1)).withSerde(Values.SERDE);
  }

  public void setRest(Flow<String, String> rest) {
    flows.put(Node.restOf(name), rest);
  }

  /** Gives its policies, if it has its own, to the step whose code may throw. */
  public <V> Flow<String, V> guarded(Flow<String, V> flow) {
    return node.trouble().any() && node.trouble().ownPolicy() ? alwaysGuarded(flow) : flow;
  }

  public <V> Flow<String, V> alwaysGuarded(Flow<String, V> flow) {
    policies(retries).forEach(flow::onFailure);
    return flow;
  }

  /** Returns the value, unless it is flaky and this run fails, or it is bad. */
  public String checked(String value) {
    return unlessBad(flaky(value));
  }

  public String unlessBad(String value) {
    if (node.trouble().isBad(name, value)) {
      throw new Trouble.Bad();
    }
    return value;
  }

  public String flaky(String value) {
    if (failsThisTime(value)) {
      throw new IllegalStateException(new TimeoutException("Not yet"));
    }
    return value;
  }

  public boolean failsThisTime(String value) {
    Trouble trouble = node.trouble();
    return trouble.isFlaky(name, value)
        && trouble.runs().startsWith("x", runs.merge(value, 1, Integer::sum) - 1);
  }
}
