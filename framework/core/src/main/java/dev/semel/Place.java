package dev.semel;

import dev.semel.internal.operator.TimerService;
import dev.semel.internal.plan.Graph;
import dev.semel.internal.plan.Names;
import dev.semel.internal.plan.Step;
import dev.semel.internal.record.TopicSpec;
import dev.semel.internal.shuffle.OutboxRows;
import dev.semel.internal.shuffle.ShuffleSpec;
import dev.semel.internal.sink.SinkSpec;
import dev.semel.internal.time.EventTimeSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.jspecify.annotations.Nullable;

/**
 * Where a {@link Flow} stands in its graph, and what is known there of its records.
 *
 * @param keys the topic that they were partitioned for, or null if their keys may have changed
 *     since
 * @param values the serde of their values, or null if those may have changed type
 * @param timed whether they have event time, and come in step with the watermark
 * @param batched whether they may have been held back for a batch
 */
record Place(
    Graph graph,
    List<Step.Exit> exits,
    @Nullable TopicSpec keys,
    @Nullable Serde<?> values,
    boolean timed,
    boolean batched) {
  static Place read(Graph graph, TopicSpec topic, @Nullable EventTimeSpec time) {
    return new Place(
        graph,
        List.of(new Step.Exit(graph.read(topic, time), 0)),
        topic,
        topic.values(),
        time != null,
        false);
  }

  Place shuffle(TopicSpec given, int partitions) {
    String name = Names.check("shuffle", given.name());
    TopicSpec topic = given.asShuffle(graph.shuffleTopic(name));
    int step =
        graph.shuffle(
            exits,
            new ShuffleSpec(name, topic, partitions, timed, ShuffleSpec.Content.RECORDS, null));
    return new Place(graph, List.of(new Step.Exit(step, 0)), topic, topic.values(), timed, false);
  }

  /** Returns a shuffle for the messages of a table's step, with keys like those of a topic. */
  ShuffleSpec messages(String name, TopicSpec like, ShuffleSpec.Content content) {
    TopicSpec topic =
        new TopicSpec(graph.shuffleTopic(name), like.keys(), Serdes.ByteArray(), like.utf8Keys());
    return new ShuffleSpec(name, topic, 0, false, content, null);
  }

  /**
   * Adds the step that writes a sink's outbox, and the stage that empties that. Returns the former.
   */
  Place writing(SinkSpec sink) {
    String topic = graph.outboxTopic(sink);
    ShuffleSpec outbox =
        new ShuffleSpec(
            sink.outbox(),
            new TopicSpec(topic, Serdes.ByteArray(), Serdes.ByteArray(), false),
            sink.partitions(),
            false,
            ShuffleSpec.Content.ROWS,
            sink);
    Place sender =
        mapping(
            "write",
            Step.Operate.of(context -> new OutboxRows(sink, topic, context)).sending(outbox));
    graph.rename(sender.step(), "write " + sink.name());
    graph.rename(receiving(outbox, sender).step(), "store " + sink.name() + " in the database");
    return sender;
  }

  /** Returns where a shuffle of messages is read, which the last steps of some places write. */
  static Place receiving(ShuffleSpec shuffle, Place... senders) {
    Graph graph = senders[0].graph;
    Stream.of(senders).forEach(senders[0]::requireSamePipeline);
    int step = graph.receive(shuffle, Stream.of(senders).map(Place::step).toList());
    return new Place(graph, List.of(new Step.Exit(step, 0)), shuffle.topic(), null, false, false);
  }

  /** Returns the step that has made it, or the first of those. */
  int step() {
    return exits.get(0).step();
  }

  /** Adds a step with two inputs. Its results have the keys and the time of this one's. */
  Place joining(String kind, Place right, Step.Operate work) {
    Place both = merge(right.mapping(kind, Step.Operate.RIGHT_INPUT));
    return new Place(graph, both.exits, keys, null, timed, batched).mapping(kind, work);
  }

  /** Adds a step that passes values on as they are. */
  Place keeping(String kind, Step.Operate work) {
    return new Place(
        graph,
        List.of(new Step.Exit(graph.add(CallSite.of(kind), exits, work), 0)),
        keys,
        values,
        timed,
        batched);
  }

  /** Adds a step that makes new values. */
  Place mapping(String kind, Step.Operate work) {
    return keeping(kind, work).withValues(null);
  }

  Place secondExit() {
    return new Place(
        graph, List.of(new Step.Exit(exits.get(0).step(), 1)), keys, values, timed, batched);
  }

  Place withValues(@Nullable Serde<?> serde) {
    return new Place(graph, exits, keys, serde, timed, batched);
  }

  Place rekeyed() {
    return new Place(graph, exits, null, values, timed, batched);
  }

  Place untimed() {
    return new Place(graph, exits, keys, values, false, batched);
  }

  Place batched(boolean now) {
    return new Place(graph, exits, keys, values, timed, now);
  }

  private void requireSamePipeline(Place other) {
    if (other.graph != graph) {
      throw new SemelException("Flows of two different pipelines cannot meet.");
    }
  }

  Place merge(Place other) {
    requireSamePipeline(other);
    List<Step.Exit> both = new ArrayList<>(exits);
    both.addAll(other.exits);
    return new Place(
        graph,
        both,
        other.keys == null ? null : keys,
        Objects.equals(values, other.values) ? values : null,
        timed && other.timed,
        batched || other.batched);
  }

  TimerService.Domain domain() {
    return timed ? TimerService.Domain.EVENT_TIME : TimerService.Domain.WALL_CLOCK;
  }

  TopicSpec requireKeys(String kind) {
    if (keys == null) {
      throw new SemelException(
          "The step %s works per key, but follows keyBy, so one key's records may be in different tasks. Add a shuffle after keyBy."
              .formatted(CallSite.of(kind)));
    }
    return keys;
  }

  Serde<?> requireValues(String kind) {
    if (values == null) {
      throw new SemelException(
          "The step %s stores values whose serde is not known, since a step has made them. Give it with withSerde."
              .formatted(CallSite.of(kind)));
    }
    return values;
  }

  void requireTime(String kind) {
    if (!timed) {
      throw new SemelException(
          ("The step %s needs event time. Read every topic before it with an"
                  + " EventTime, and put no latestPerKey before it.")
              .formatted(CallSite.of(kind)));
    }
  }
}
