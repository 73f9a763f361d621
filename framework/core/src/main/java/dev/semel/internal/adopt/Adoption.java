package dev.semel.internal.adopt;

import static java.util.Objects.requireNonNull;

import dev.semel.SemelException;
import dev.semel.internal.admin.Connection;
import dev.semel.internal.admin.PacedCommits;
import dev.semel.internal.control.Deployment;
import dev.semel.internal.control.Rescales;
import dev.semel.internal.control.Shuffles;
import dev.semel.internal.control.Takeover;
import dev.semel.internal.kafka.Administration;
import dev.semel.internal.kafka.Cluster.TopicInfo;
import dev.semel.internal.kafka.ControlLog;
import dev.semel.internal.kafka.KafkaFault;
import dev.semel.internal.kafka.Writer;
import dev.semel.internal.model.CauseChain;
import dev.semel.internal.plan.Plan;
import dev.semel.internal.settings.Identity;
import dev.semel.internal.state.StateKind;
import dev.semel.internal.state.StateSpec;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.AuthorizationException;

/**
 * Copies a stopped Kafka Streams application's offsets and key-value stores to a pipeline that has
 * never run. Making one checks and plans, and writes nothing.
 *
 * <p>The copy is not one transaction, since a store may be too large for one. Instead no worker
 * starts until it is whole, and it counts only if the application is then still as it was before.
 */
public final class Adoption {
  /**
   * What the operator asks for.
   *
   * @param states by store, where the state has another name
   * @param skipped stores that are left behind
   * @param reread inputs that start from their beginning
   */
  public record Request(
      String application, Map<String, String> states, Set<String> skipped, Set<String> reread) {}

  /** Where one input partition starts, and whether that is the application's offset. */
  public record Start(TopicPartition partition, long offset, boolean adopted) {}

  /** One store that is copied. Its records include the earlier values of its keys. */
  public record Copied(String store, String state, long records) {}

  private final Plan plan;
  private final Request request;
  private final Connection connection;
  private final Administration cluster;

  private final StreamsApplication application;
  private final List<Start> starts = new ArrayList<>();
  private final List<StoreCopy> copies = new ArrayList<>();
  private final List<Copied> copied = new ArrayList<>();

  public Adoption(Plan plan, Request request, Connection connection) {
    this.plan = plan;
    this.request = request;
    this.connection = connection;
    this.cluster = connection.cluster();
    if (request.application.equals(plan.pipeline())) {
      throw new SemelException(
          "The pipeline and the application are both named %s, so they would share their offsets, with no way back. Give the pipeline another name."
              .formatted(plan.pipeline()));
    }
    Takeover.checkPossible(plan.pipeline(), connection.findRegistry(), cluster);
    this.application = StreamsApplication.survey(request.application, request.skipped, connection);
    var unused = cluster.expect(plan.sources());
    Map<String, TopicInfo> inputs = cluster.describe(plan.inputs());
    findStarts(inputs);
    matchStores(Shuffles.taskCounts(plan, Rescales.none(), inputs));
    checkNoStoreHidden();
    checkRereads();
    for (StoreCopy copy : copies) {
      copied.add(
          new Copied(
              copy.store,
              copy.state.name(),
              copy.check(connection, connection.settings().maxRecordBytes())));
    }
  }

  private void findStarts(Map<String, TopicInfo> inputs) {
    for (String topic : request.reread) {
      if (!plan.sources().contains(topic)) {
        throw new SemelException(
            "The pipeline %s does not read a topic %s. It reads %s."
                .formatted(plan.pipeline(), topic, plan.sources()));
      }
    }
    if (application.offsets().keySet().stream()
        .noneMatch(partition -> plan.sources().contains(partition.topic()))) {
      throw new SemelException(
          "The application %s has read %s, and the pipeline %s reads none of those."
              .formatted(application.id(), unread(), plan.pipeline()));
    }
    for (String topic : plan.sources()) {
      TopicInfo info = inputs.get(topic);
      if (info == null) {
        throw Deployment.missingInput(plan.pipeline(), topic);
      }
      Map<TopicPartition, Long> firsts = cluster.startOffsets(info.partitionsOf(topic));
      Map<TopicPartition, Long> ends = cluster.endOffsets(info.partitionsOf(topic));
      for (TopicPartition partition : info.partitionsOf(topic)) {
        long first = requireNonNull(firsts.get(partition));
        Long offset = request.reread.contains(topic) ? null : application.offsets().get(partition);
        if (offset != null && (offset < first || offset > requireNonNull(ends.get(partition)))) {
          throw new SemelException(
              "The application %s is at offset %d in %s, whose log starts at %d and ends at %d. Records were deleted before it read them."
                  .formatted(application.id(), offset, partition, first, ends.get(partition)));
        }
        starts.add(new Start(partition, offset == null ? first : offset, offset != null));
      }
    }
  }

  private void matchStores(Map<String, Integer> tasks) {
    for (String store : request.states.keySet()) {
      if (!application.changelogs().containsKey(store)) {
        throw new SemelException(
            "The application %s has no changelog for a store '%s'. It has %s."
                .formatted(application.id(), store, application.changelogs().keySet()));
      }
    }
    application
        .changelogs()
        .forEach(
            (store, log) -> {
              if (log.obstacle().isPresent()) {
                throw new SemelException(
                    "The store '%s' is %s, which cannot be carried over. To go on without what it holds, add --skip %1$s."
                        .formatted(store, log.obstacle().get()));
              }
              String name = request.states.getOrDefault(store, store);
              StateSpec state = plan.states().get(name);
              if (state == null || state.kind() != StateKind.Declared.VALUE) {
                throw new SemelException(
                    "The store '%s' has nowhere to go: the pipeline has no value state or aggregate named '%s'. It has %s. Add --store %1$s=STATE, or --skip %1$s to go on without it."
                        .formatted(
                            store,
                            name,
                            plan.states().values().stream()
                                .filter(one -> one.kind() == StateKind.Declared.VALUE)
                                .map(StateSpec::name)
                                .toList()));
              }
              if (copies.stream().anyMatch(copy -> copy.state.name().equals(name))) {
                throw new SemelException(
                    "Two stores cannot both go into the state '%s'.".formatted(name));
              }
              copies.add(
                  new StoreCopy(
                      store,
                      log,
                      state,
                      plan,
                      requireNonNull(tasks.get(plan.stageOf(state).name()))));
            });
  }

  /** Kafka lists only the topics that a user may describe, but refuses a question about another. */
  private void checkNoStoreHidden() {
    for (StateSpec state : plan.states().values()) {
      if (state.kind() != StateKind.Declared.VALUE
          || state.serves()
          || request.skipped.contains(state.name())
          || copies.stream().anyMatch(copy -> copy.state.name().equals(state.name()))) {
        continue;
      }
      String topic = application.changelogTopic(state.name());
      try {
        var unused = cluster.describe(List.of(topic));
      } catch (KafkaFault e) {
        if (CauseChain.find(AuthorizationException.class, e) == null) {
          throw e;
        }
        throw new SemelException(
            "The state '%s' would start empty, and this user may not see whether the application has a store for it. Allow Read and DescribeConfigs on the topic %s, or add --skip %1$s."
                .formatted(state.name(), topic),
            e);
      }
    }
  }

  private void checkRereads() {
    Lineage lineage = new Lineage(plan);
    for (StoreCopy copy : copies) {
      for (String topic : lineage.feeding(copy.state)) {
        if (request.reread.contains(topic)) {
          throw new SemelException(
              "The topic %s feeds the state '%s', which gets the store '%s'. Reading it again would count its records twice. Leave out --reread %1$s, or add --skip %3$s."
                  .formatted(topic, copy.state.name(), copy.store));
        }
      }
    }
    for (String topic : lineage.tables()) {
      if (starts.stream()
          .anyMatch(start -> start.adopted && start.partition.topic().equals(topic))) {
        throw new SemelException(
            "The topic %s fills a table, which would lack every row before the application's offset. Add --reread %1$s."
                .formatted(topic));
      }
    }
  }

  public List<Start> starts() {
    return starts;
  }

  public List<Copied> copied() {
    return copied;
  }

  /** Returns the author's states that get nothing. */
  public List<String> emptyStates() {
    return plan.states().keySet().stream()
        .filter(name -> !requireNonNull(plan.states().get(name)).serves())
        .filter(name -> copied.stream().noneMatch(one -> one.state.equals(name)))
        .toList();
  }

  /** Returns the application's inputs that the pipeline does not read. */
  public List<String> unread() {
    return application.offsets().keySet().stream()
        .map(TopicPartition::topic)
        .filter(topic -> !plan.sources().contains(topic))
        .distinct()
        .sorted()
        .toList();
  }

  /** The connection's writer must have transactions. */
  public void execute() {
    ControlLog log = connection.clients().controlLog(plan.controlTopic());
    Writer writer = connection.clients().writer(new Identity(plan.pipeline(), "adopt"));
    try {
      writer.open(); // Fences any other adoption, which then counts as interrupted.
      Takeover.clearInterrupted(plan.pipeline(), connection.findRegistry(), cluster);
      Deployment deployment =
          new Deployment(
              plan,
              connection.clients(),
              log,
              connection.settings().maxRecordBytes(),
              UUID.randomUUID().toString());
      copies.forEach(copy -> copy.checkFits(connection, deployment));
      Takeover takeover = Takeover.begin(deployment, cluster, application.id());
      PacedCommits commits =
          new PacedCommits(connection.settings().commitTimeout(), writer::begin, writer::commit);
      copies.forEach(copy -> copy.copy(connection, deployment, plan, writer, commits));
      if (!StreamsApplication.survey(request.application, request.skipped, connection)
          .equals(application)) {
        throw new SemelException(
            "The application %s has run meanwhile. Stop it, and run semel adopt again."
                .formatted(application.id()));
      }
      takeover.end(
          plan, starts.stream().collect(Collectors.toMap(Start::partition, Start::offset)));
    } finally {
      writer.close(Duration.ZERO);
      log.close(Duration.ZERO);
    }
  }
}
