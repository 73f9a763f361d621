package dev.semel.internal.shuffle;

import dev.semel.internal.aggregate.Fold;
import dev.semel.internal.model.ShuffleTopic;
import dev.semel.internal.model.TimeStatus;
import dev.semel.internal.operator.Operator;
import dev.semel.internal.operator.OperatorContext;
import dev.semel.internal.operator.PipelineContext;
import dev.semel.internal.record.RecordContext;
import dev.semel.internal.state.Immutability;
import dev.semel.internal.state.ValueCodec;
import dev.semel.internal.window.FrameFinder;
import dev.semel.internal.window.WindowSpec;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.jspecify.annotations.Nullable;

/**
 * Folds an epoch's records by key and frame, and sends one partial aggregate for each at the cut.
 * It holds about as much as the input in the epoch's journal, and so needs no bound of its own.
 */
public final class Combiner implements Operator {
  /** Roughly the heap of a short id in a set. */
  private static final int ELEMENT_BYTES = 100;

  /**
   * A partial aggregate ends once it holds so many ids or values. If it is too large for a record
   * even so, its savepoint fails, and the task does the work again in halves.
   */
  private static final int MAX_ELEMENTS = 1_024;

  private record Group(Object key, long frame) {
    // A record's own go through method handles, which are slow until they are compiled.
    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Group group && frame == group.frame && key.equals(group.key);
    }

    @Override
    public int hashCode() {
      return 31 * key.hashCode() + Long.hashCode(frame);
    }
  }

  private static final class Partial {
    final byte[] key;
    final Header[] headers;
    Object accumulator;
    long earliest = Long.MAX_VALUE;
    long latest = TimeStatus.NO_TIME;

    Partial(byte[] key, Header[] headers, Object accumulator) {
      this.key = key;
      this.headers = headers;
      this.accumulator = accumulator;
    }
  }

  private final Sender sender;
  private final ShuffleTopic shuffle;
  private final Fold fold;
  private final @Nullable FrameFinder frames;
  private final WindowSpec.@Nullable Session sessions;
  private final OperatorContext context;
  private final ValueCodec codec;
  private final int stateId;
  private Map<Group, Partial> partials = new LinkedHashMap<>();
  private final List<Partial> ended = new ArrayList<>();

  public Combiner(ShuffleSpec spec, Combination combination, OperatorContext context) {
    PipelineContext pipeline = context.task().pipeline;
    this.sender = new Sender(spec, context);
    this.shuffle = pipeline.shuffle(spec.topic().name());
    this.fold = combination.fold();
    this.frames =
        combination.windows() instanceof WindowSpec.Framed framed ? new FrameFinder(framed) : null;
    this.sessions = combination.windows() instanceof WindowSpec.Session session ? session : null;
    this.context = context;
    this.codec = fold.codec(context, combination.state());
    this.stateId = pipeline.stateId(combination.state());
  }

  @Override
  public void accept(RecordContext record, @Nullable Object value) {
    if (record.behind()
        && (sessions != null
            || (frames != null && frames.endOf(record.eventTime()) <= record.watermark()))) {
      sender.accept(record, value); // It is late, and the window sets it aside as it is.
      return;
    }
    Object key = record.key();
    // A key that cannot change stands for its bytes, which saves encoding it for each record.
    Object identity =
        key != null && standsForItsBytes(key)
            ? key
            : ByteBuffer.wrap(sender.keyOf(record, new RecordHeaders()).clone());
    Group group = new Group(identity, frameOf(record.eventTime()));
    Partial partial = partials.get(group);
    if (partial == null) {
      Headers headers = new RecordHeaders();
      partial =
          new Partial(sender.keyOf(record, headers).clone(), headers.toArray(), codec.fresh());
      partials.put(group, partial);
      context.task().sizes.held();
    }
    partial.accumulator = fold.add(partial.accumulator, value);
    partial.earliest = Math.min(partial.earliest, record.eventTime());
    partial.latest = Math.max(partial.latest, record.eventTime());
    if (fold.elementsOf(partial.accumulator) >= MAX_ELEMENTS) {
      ended.add(partial);
      partials.remove(group);
      context.task().sizes.add((long) MAX_ELEMENTS * ELEMENT_BYTES);
    }
  }

  /** Different bytes that are no UTF-8 read as one string, with replacement characters. */
  private static boolean standsForItsBytes(Object key) {
    return key instanceof String text
        ? text.indexOf(0xFFFD) < 0
        : Immutability.holdsFor(key.getClass());
  }

  /** The records of one stretch of time as long as the gap are sure to be in one session. */
  private long frameOf(long time) {
    return frames != null
        ? frames.startOf(time)
        : sessions != null ? Math.floorDiv(time, sessions.gapMillis()) : 0;
  }

  @Override
  public void beforeSavepoint() {
    ended.addAll(partials.values());
    if (!ended.isEmpty()) {
      PartialBatches batches = new PartialBatches(shuffle, stateId, ended.size(), context);
      for (Partial partial : ended) {
        byte[] accumulator = codec.encode(partial.accumulator);
        batches.add(
            partial.key,
            partial.headers,
            partial.latest,
            sessions == null
                ? accumulator
                : WindowSpec.Session.part(partial.earliest, accumulator));
      }
      batches.sendAll();
      clear();
    }
  }

  @Override
  public void rollBack() {
    clear();
  }

  private void clear() {
    ended.clear();
    partials = new LinkedHashMap<>(Math.max(16, 2 * partials.size()));
  }
}
