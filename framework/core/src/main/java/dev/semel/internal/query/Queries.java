package dev.semel.internal.query;

import static java.util.Objects.requireNonNull;

import dev.semel.SemelException;
import dev.semel.StateUnavailableException;
import dev.semel.internal.failure.Outage;
import dev.semel.internal.key.EntryKeys;
import dev.semel.internal.key.KeyLedger;
import dev.semel.internal.key.Texts;
import dev.semel.internal.model.Changes;
import dev.semel.internal.model.Partitioning;
import dev.semel.internal.model.StateIds;
import dev.semel.internal.model.TaskId;
import dev.semel.internal.plan.Plan;
import dev.semel.internal.plan.Stage;
import dev.semel.internal.record.RecordContext;
import dev.semel.internal.record.TopicSpec;
import dev.semel.internal.state.StateKind;
import dev.semel.internal.state.StateSpec;
import dev.semel.internal.state.StoredKeys;
import dev.semel.internal.state.ValueCodec;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.serialization.Serde;
import org.jspecify.annotations.Nullable;

/**
 * Answers questions about one state, by its keys as they are serialized. Thread-safe if the state's
 * serdes are.
 */
public final class Queries {
  public static final int MAX_KEYS = 1_000;

  private static final Duration TIME_LIMIT = Duration.ofSeconds(8);

  /** One key and all that the state has for it. */
  @SuppressWarnings("ArrayRecordComponent") // No one compares them.
  public record Row(byte[] key, Object value) {}

  /** One key's entries, and the task that has them. */
  record Found(TaskId task, Changes entries) {}

  private final StateSource source;
  private final StateSpec state;
  private final Stage stage;
  private final int id;
  private final boolean single;

  public Queries(StateSource source, String name) {
    StateSpec found = stateIn(source.plan(), name);
    this.source = source;
    this.state = found;
    this.stage = source.plan().stageOf(found);
    this.id = source.idOf(name);
    this.single = found.kind().single();
  }

  /** Returns a state, or throws unless it can be queried. */
  public static StateSpec stateIn(Plan plan, String name) {
    StateSpec found = plan.states().get(name);
    if (found == null || !found.plain()) {
      throw new SemelException(
          "The pipeline has no such state that can be queried. It has: " + namesIn(plan) + ".");
    }
    return found;
  }

  public static List<String> namesIn(Plan plan) {
    return plan.states().values().stream().filter(StateSpec::plain).map(StateSpec::name).toList();
  }

  public TopicSpec keys() {
    return stage.keys();
  }

  /** Returns a stored key as its serde reads it, with any headers that it needs. */
  public Object decodeKey(byte[] key) {
    Header[] headers =
        ledger().map(ledger -> ledger.headersFor(key)).orElse(RecordContext.NO_HEADERS);
    return requireNonNull(keys().decodeKey(headers, key));
  }

  /**
   * Throws if the bytes that the serde gives a key are not those that its state is stored under.
   */
  public void checkSerdeFindsKeys() {
    if (ledger().filter(KeyLedger::spelledOtherwise).isPresent()) {
      throw new SemelException(
          ("The state '%s' is stored under keys as the producers of %s spell them, which is not as"
                  + " their serde does. Query it by range, or shuffle the flow before it.")
              .formatted(state.name(), keys().name()));
    }
  }

  private Optional<KeyLedger> ledger() {
    return source.ledgerOf(state.name());
  }

  /**
   * Looks where Kafka's Java producer puts the key and then, unless Semel has placed the keys,
   * everywhere else.
   */
  public Optional<Object> get(byte[] key) {
    long deadlineNanos = System.nanoTime() + TIME_LIMIT.toNanos();
    return find(key, deadlineNanos).map(found -> valueOf(found, deadlineNanos));
  }

  Optional<Found> find(byte[] key, long deadlineNanos) {
    int tasks = source.tasks(stage.name());
    byte[] prefix = StoredKeys.prefixOf(id, key);
    StateUnavailableException unavailable = null;
    for (int i = 0; i < (stage.sources().isEmpty() ? 1 : tasks); i++) {
      TaskId task = new TaskId(stage.name(), (Partitioning.of(key, tasks) + i) % tasks);
      try {
        Changes found = entriesOf(task, prefix, deadlineNanos);
        if (found.size() > 0) {
          return Optional.of(new Found(task, found));
        }
      } catch (StateUnavailableException e) {
        if (i == 0) {
          throw e;
        }
        unavailable = e;
      }
    }
    if (unavailable != null) {
      throw unavailable;
    }
    return Optional.empty();
  }

  private Changes entriesOf(TaskId task, byte[] prefix, long deadlineNanos) {
    return readAll(
        new Span(task, prefix, single ? null : StoredKeys.endOf(prefix), Span.MAX_ENTRIES),
        deadlineNanos);
  }

  private Changes readAll(Span span, long deadlineNanos) {
    Changes found = source.read(span, deadlineNanos);
    if (span.cutShort(found)) {
      throw tooLarge(span.from());
    }
    return found;
  }

  /**
   * Returns the first keys of a range, which may be fewer than the limit if they are large, and
   * none only if there are none.
   */
  public List<Row> range(byte @Nullable [] from, byte @Nullable [] toExclusive, int limit) {
    if (limit < 1 || limit > MAX_KEYS) {
      throw new SemelException("A query's limit must be from 1 to " + MAX_KEYS + ".");
    }
    long deadlineNanos = System.nanoTime() + TIME_LIMIT.toNanos();
    List<Row> rows = new ArrayList<>();
    SortedMap<byte[], Found> page = page(from, toExclusive, limit, deadlineNanos);
    while (!page.isEmpty()) {
      page.forEach(
          (prefix, found) -> {
            Object value = valueOf(found, deadlineNanos);
            if (value != null) {
              rows.add(new Row(StoredKeys.recordKeyOf(prefix), value));
            }
          });
      if (!rows.isEmpty()) {
        break;
      }
      byte[] last = StoredKeys.recordKeyOf(page.lastKey());
      page = page(Arrays.copyOf(last, last.length + 1), toExclusive, limit, deadlineNanos);
    }
    return rows;
  }

  /** Returns the entries of the first keys of a range, by the prefix that each key's have. */
  private SortedMap<byte[], Found> page(
      byte @Nullable [] from, byte @Nullable [] toExclusive, int limit, long deadlineNanos) {
    byte[] start = from == null ? StateIds.startOf(id) : StoredKeys.prefixOf(id, from);
    byte[] end =
        toExclusive == null ? StateIds.startOf(id + 1) : StoredKeys.prefixOf(id, toExclusive);
    TreeMap<byte[], Found> first = new TreeMap<>(Arrays::compareUnsigned);
    boolean cutShort = false;
    for (int partition = 0;
        partition < source.tasks(stage.name()) && Arrays.compareUnsigned(start, end) < 0;
        partition++) {
      Span span =
          new Span(
              new TaskId(stage.name(), partition),
              start,
              end,
              single ? limit + 1 : Span.MAX_ENTRIES);
      Changes found = source.read(span, deadlineNanos);
      if (span.cutShort(found)) {
        cutShort = true;
        end = prefixOf(found.key(found.size() - 1)); // That key may have further entries.
      }
      for (int at = 0, next = 0; at < found.size(); at = next) {
        byte[] prefix = prefixOf(found.key(at));
        Changes own = new Changes(1);
        for (; next < found.size() && Arrays.equals(prefixOf(found.key(next)), prefix); next++) {
          own.add(found.key(next), found.value(next));
        }
        first.putIfAbsent(prefix, new Found(span.task(), own));
      }
      end = trim(first, end, limit);
    }
    if (cutShort && first.isEmpty()) {
      throw tooLarge(end);
    }
    return first;
  }

  /** Keeps the keys that fit in one answer, and returns where they end. */
  private static byte[] trim(SortedMap<byte[], Found> first, byte[] end, int limit) {
    byte[] bound = end;
    long bytes = 0;
    int keys = 0;
    for (Map.Entry<byte[], Found> row : first.headMap(end).entrySet()) {
      if (++keys > limit || bytes > Span.MAX_BYTES) {
        bound = row.getKey();
        break;
      }
      bytes += row.getValue().entries.bytes();
    }
    first.tailMap(bound).clear();
    return bound;
  }

  private static byte[] prefixOf(byte[] stored) {
    return Arrays.copyOf(stored, StoredKeys.prefixLength(stored));
  }

  /** Returns null for an aggregate whose result is null. */
  private @Nullable Object valueOf(Found found, long deadlineNanos) {
    TaskPages pages =
        new TaskPages(
            source,
            prefix ->
                readAll(
                    new Span(found.task, prefix, StoredKeys.endOf(prefix), Span.MAX_ENTRIES),
                    deadlineNanos));
    for (Changes own = found.entries;
        own.size() > 0;
        own = entriesOf(found.task, prefixOf(own.key(0)), deadlineNanos)) {
      try {
        return decode(own, pages);
      } catch (TaskPages.Replaced e) {
        if (System.nanoTime() - deadlineNanos > 0) {
          throw new StateUnavailableException(
              "A key of the state '%s' changes faster than it can be read."
                  .formatted(state.name()));
        }
      }
    }
    return null;
  }

  private @Nullable Object decode(Changes found, TaskPages pages) {
    ValueCodec codec = source.plan().codecs().of(state.name(), state.values(), null);
    Map<Object, @Nullable Object> bySubkey = new LinkedHashMap<>();
    try {
      for (int i = 0; i < found.size(); i++) {
        byte[] key = found.key(i);
        byte[] subkey = Arrays.copyOfRange(key, StoredKeys.prefixLength(key), key.length);
        // A list keeps its bounds under no subkey.
        if (subkey.length > 0 || state.kind() != StateKind.Declared.LIST) {
          bySubkey.put(
              single ? "" : decodeSubkey(subkey),
              state
                  .result()
                  .apply(state.whole().apply(codec.decode(requireNonNull(found.value(i))), pages)));
        }
      }
    } catch (TaskPages.Replaced | StateUnavailableException e) {
      throw e;
    } catch (Outage.Unanswered e) {
      throw new StateUnavailableException(String.valueOf(e.getMessage()));
    } catch (RuntimeException e) {
      throw new SemelException(
          "The state '%s' cannot be read: %s".formatted(state.name(), e.getMessage()), e);
    }
    return single
        ? bySubkey.get("")
        : state.kind() == StateKind.Declared.LIST ? new ArrayList<>(bySubkey.values()) : bySubkey;
  }

  private Object decodeSubkey(byte[] subkey) {
    Serde<?> entryKeys = state.entryKeys();
    return entryKeys != null
        ? new EntryKeys(
                state.name(), source.plan().codecs().topic(state.name() + "-keys"), entryKeys)
            .decode(subkey)
        : Instant.ofEpochMilli(ByteBuffer.wrap(subkey).getLong());
  }

  private SemelException tooLarge(byte[] stored) {
    return new SemelException(
        "The key %s of the state '%s' has more than a query returns: %d entries, or %d bytes."
            .formatted(
                Texts.printable(StoredKeys.recordKeyOf(stored)),
                state.name(),
                Span.MAX_ENTRIES - 1,
                Span.MAX_BYTES));
  }
}
