package dev.semel.internal.table;

import dev.semel.internal.key.KeyIndex;
import dev.semel.internal.operator.Operator;
import dev.semel.internal.operator.OperatorContext;
import dev.semel.internal.record.RecordContext;
import dev.semel.internal.shuffle.MessageSender;
import dev.semel.internal.state.ByteReader;
import dev.semel.internal.state.ByteWriter;
import dev.semel.internal.state.Cells;
import dev.semel.internal.state.KeyScope;
import dev.semel.internal.steps.RecordFunction;
import dev.semel.internal.tally.Measure;
import dev.semel.internal.tally.Tally;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.jspecify.annotations.Nullable;

/**
 * The first half of a {@link GroupBy}. It stores each row's group and share. When they change, it
 * takes out the stored ones and puts in the new, and sends one difference for each group at the
 * savepoint. A difference has only whole changes of rows.
 */
public final class Shares implements Operator {
  /** A difference is sent early once so many bytes of shares have made it grow. */
  private static final int MAX_DIFFERENCE_BYTES = 16 << 10;

  private static final class Difference {
    final byte[] group;
    final @Nullable Object[] parts;

    /** Null while rows have only left the group. */
    Header @Nullable [] headers;

    long rows;

    /** Zero if no share has gone into it. */
    int weight;

    Difference(byte[] group, int terms) {
      this.group = group;
      this.parts = new Object[terms];
    }
  }

  private final List<Tally.Term> terms;
  private final Measure[] measures;
  private final RecordFunction<@Nullable Object> groupOf;
  private final Cells shares;
  private final MessageSender messages;
  private final ByteWriter share = new ByteWriter();
  private final KeyIndex groups = new KeyIndex();
  private List<Difference> differences = new ArrayList<>();

  public Shares(GroupBy step, RecordFunction<@Nullable Object> groupOf, OperatorContext context) {
    this.terms = step.tally().terms();
    this.measures = step.measures(null, context);
    this.groupOf = groupOf;
    this.shares = context.state().cells(step.shares());
    this.messages = new MessageSender(step.shuffle(), context);
  }

  @Override
  public void accept(RecordContext record, @Nullable Object value) {
    byte[] key = KeyScope.require(record.sourceKey());
    Object group = value == null ? null : groupOf.apply(record, value);
    Headers headers = new RecordHeaders();
    share.clear();
    if (value != null && group != null) {
      layOut(messages.keyOf(record.withKey(group), headers), key, value);
    }
    byte[] old = shares.at(key, record.batch(), record.index()).bytes();
    if (old == null ? group == null : share.matches(old)) {
      return;
    }
    byte[] now = group == null ? null : share.toArray();
    shares.set(now);
    Difference left = old == null ? null : fold(old, false);
    if (now != null) {
      Difference entered = fold(now, true);
      entered.headers = headers.toArray();
      sendIfLarge(entered);
    }
    if (left != null) {
      sendIfLarge(left);
    }
  }

  private void layOut(byte[] group, byte[] key, Object row) {
    share.putBytes(group);
    for (int term = 0; term < measures.length; term++) {
      Object input = terms.get(term).input().apply(row);
      share.putFlag(input != null);
      if (input != null) {
        measures[term].share(input, key, share);
      }
    }
  }

  private Difference fold(byte[] stored, boolean comes) {
    ByteReader in = new ByteReader(stored);
    byte[] group = in.requireBytes();
    int number = groups.add(group);
    if (number == differences.size()) {
      differences.add(new Difference(group, measures.length));
    }
    Difference difference = differences.get(number);
    difference.rows += comes ? 1 : -1;
    difference.weight |= 1;
    for (int term = 0; term < measures.length; term++) {
      if (in.getFlag()) {
        int start = in.position();
        difference.parts[term] = measures[term].fold(difference.parts[term], in, comes);
        difference.weight += measures[term].grows() ? in.position() - start : 0;
      }
    }
    return difference;
  }

  private void sendIfLarge(Difference difference) {
    if (difference.weight > MAX_DIFFERENCE_BYTES) {
      send(difference);
    }
  }

  private void send(Difference difference) {
    ByteWriter message = messages.begin().putNumber(difference.rows);
    for (int term = 0; term < measures.length; term++) {
      Object part = difference.parts[term];
      message.putFlag(part != null);
      if (part != null) {
        measures[term].writeDifference(part, message);
      }
    }
    if (difference.headers == null) {
      messages.send(difference.group);
    } else {
      messages.send(difference.group, difference.headers);
    }
    Arrays.fill(difference.parts, null);
    difference.rows = 0;
    difference.weight = 0;
  }

  @Override
  public void beforeSavepoint() {
    for (Difference difference : differences) {
      if (difference.weight > 0) {
        send(difference);
      }
    }
    rollBack();
  }

  @Override
  public void rollBack() {
    groups.clear();
    differences = new ArrayList<>();
  }
}
