package dev.semel.internal.startup;

import dev.semel.internal.admin.Connection;
import dev.semel.internal.admin.Peers;
import dev.semel.internal.control.Registry;
import dev.semel.internal.http.Listener;
import dev.semel.internal.http.Overview;
import dev.semel.internal.http.Routes;
import dev.semel.internal.instance.Instance;
import dev.semel.internal.micrometer.InstanceMeters;
import dev.semel.internal.micrometer.Sampler;
import dev.semel.internal.plan.Plan;
import dev.semel.internal.query.Entries;
import dev.semel.internal.settings.Settings;
import dev.semel.internal.worker.InstanceContext;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A started instance, with what queries and watches it. All of that closes with the instance. */
public record StartedInstance(Instance instance, Entries entries) {
  private static final Logger LOG = LoggerFactory.getLogger(StartedInstance.class);

  public static StartedInstance start(Plan plan, Settings settings) {
    // First, so that a port which is taken costs the group no rebalance.
    Listener listener =
        settings.httpListen().isEmpty() ? null : new Listener(settings, plan.pipeline());
    Instance instance;
    try {
      instance = new Instance(plan, settings);
    } catch (RuntimeException e) {
      if (listener != null) {
        listener.close();
      }
      throw e;
    }
    InstanceContext context = instance.context();
    Connection connection =
        new Connection(plan.pipeline(), context.clientSettings(), instance.clients());
    Entries entries = new Entries(context, connection);
    Sampler sampler = new Sampler(instance);
    instance.own(sampler::close);
    InstanceMeters meters = new InstanceMeters(instance, sampler);
    instance.own(meters::close);
    meters.registerGlobally();
    Registry registry = context.deployment().registry();

    if (listener == null) {
      registry.withdraw(context.instanceId());
    } else {
      instance.own(listener::close);
      listener.serve(
          new Routes(instance, entries, meters, new Overview(instance, connection, sampler)),
          Peers.nameOf(plan.pipeline(), context.instanceId()));
      registry.advertise(context.instanceId(), listener.advertised());
      LOG.info("The dashboard is at http://{}/", listener.advertised());
    }
    return new StartedInstance(instance, entries);
  }
}
