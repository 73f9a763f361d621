package dev.semel.internal.operator;

import dev.semel.Origin;
import dev.semel.internal.key.KeyGuard;
import dev.semel.internal.key.KeyLedger;
import dev.semel.internal.model.InputBatch;
import dev.semel.internal.record.RecordContext;
import dev.semel.internal.record.TopicSpec;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * One task's {@link KeyGuard}s. It has none for a single input of plain keys, such as strings, nor
 * for a join of such inputs. Processing thread only.
 */
public final class KeyChecks {
  private final List<KeyLedger> ledgers;
  private final int partition;
  private final Map<String, KeyGuard> guards = new HashMap<>();

  KeyChecks(List<KeyLedger> ledgers, int partition) {
    this.ledgers = ledgers;
    this.partition = partition;
  }

  /** Returns null if the keys of this input or shuffle need none. */
  public @Nullable KeyGuard guardOf(String topic) {
    KeyLedger ledger = ledger(each -> each.space().topics().contains(topic));
    return ledger == null
        ? null
        : guards.computeIfAbsent(topic, unused -> new KeyGuard(ledger, topic));
  }

  /** Returns what checks each key before a step gets it, or else the step itself. */
  Operator before(Operator step, int stepId) {
    KeyLedger ledger = ledger(each -> each.space().steps().contains(stepId));
    if (ledger == null) {
      return step;
    }
    ledger.space().topics().forEach(this::guardOf);
    return (record, value) -> {
      check(record);
      step.accept(record, value);
    };
  }

  /** A record that no input made has a key that was checked on its way into state. */
  private void check(RecordContext record) {
    InputBatch batch = record.batch();
    Origin origin = batch == null ? record.origin() : null;
    KeyGuard guard =
        batch != null
            ? guards.get(batch.partition().topic())
            : origin == null ? null : guards.get(origin.topic());
    byte[] key = record.sourceKey();
    if (guard != null && key != null) {
      // A step may have changed the record's headers since its key was read.
      guard.check(key, batch == null ? record.headers() : batch.headers(record.index()), partition);
    }
  }

  /**
   * Returns the context of a result that no one record made, with the headers that its key needs.
   */
  public RecordContext made(TopicSpec topic, byte[] key, long eventTime) {
    return RecordContext.made(topic, key, headersFor(topic, key), eventTime);
  }

  private Header[] headersFor(TopicSpec topic, byte[] key) {
    if (!topic.utf8Keys()) {
      KeyGuard guard = guards.get(topic.name());
      if (guard != null) {
        return guard.headersFor(key);
      }
    }
    return RecordContext.NO_HEADERS;
  }

  private @Nullable KeyLedger ledger(Predicate<KeyLedger> test) {
    return ledgers.stream().filter(test).findFirst().orElse(null);
  }
}
