package dev.semel.internal.startup;

import dev.semel.internal.admin.Connection;
import dev.semel.internal.admin.Health;
import dev.semel.internal.admin.Peers;
import dev.semel.internal.control.Registry;
import dev.semel.internal.http.Listener;
import dev.semel.internal.http.Overview;
import dev.semel.internal.http.Routes;
import dev.semel.internal.instance.Instance;
import dev.semel.internal.micrometer.InstanceMeters;
import dev.semel.internal.micrometer.Sampler;
import dev.semel.internal.operator.Tracing;
import dev.semel.internal.plan.Plan;
import dev.semel.internal.query.Entries;
import dev.semel.internal.settings.Settings;
import dev.semel.internal.worker.InstanceContext;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A started instance, with what queries and watches it. All of that closes with the instance. */
public record StartedInstance(Instance instance, Entries entries, Health health) {
  private static final Logger LOG = LoggerFactory.getLogger(StartedInstance.class);

  /** {@code publisher} puts its meters in a registry. */
  public static StartedInstance start(
      Plan plan, Settings settings, Tracing tracing, Consumer<InstanceMeters> publisher) {
    // First, so that a port which is taken costs the group no rebalance.
    Listener listener =
        settings.httpListen().isEmpty() ? null : new Listener(settings, plan.pipeline());
    Instance instance = null;
    try {
      instance = new Instance(plan, settings, tracing);
      return serve(instance, listener, publisher);
    } catch (RuntimeException | Error e) {
      if (listener != null) {
        listener.close();
      }
      if (instance == null) {
        throw e;
      }
      instance.fail(e);
      instance.stopped().exceptionally(failure -> false).join();
      throw Instance.explain(e);
    }
  }

  private static StartedInstance serve(
      Instance instance, @Nullable Listener listener, Consumer<InstanceMeters> publisher) {
    InstanceContext context = instance.context();
    String pipeline = context.pipelineName();
    Connection connection = new Connection(pipeline, context.clientSettings(), instance.clients());
    Registry registry = context.deployment().registry();
    Peers peers = new Peers(registry, context.settings().httpToken());
    Health health = new Health(instance);
    Entries entries = new Entries(context, connection, peers, health);
    Sampler sampler = new Sampler(instance);
    instance.own(sampler::close);
    InstanceMeters meters = new InstanceMeters(instance, sampler, health);
    instance.own(meters::close);
    publisher.accept(meters);

    if (listener == null) {
      registry.withdraw(context.instanceId());
    } else {
      instance.own(listener::close);
      listener.serve(
          new Routes(
              instance,
              entries,
              meters,
              new Overview(instance, health, connection, sampler, peers)),
          Peers.nameOf(pipeline, context.instanceId()),
          peers.sealFor(context.instanceId()));
      registry.advertise(context.instanceId(), listener.advertised());
      LOG.info("The dashboard is at http://{}/", listener.advertised());
    }
    return new StartedInstance(instance, entries, health);
  }
}
