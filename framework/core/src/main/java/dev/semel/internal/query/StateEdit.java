package dev.semel.internal.query;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.semel.SemelException;
import dev.semel.internal.admin.Connection;
import dev.semel.internal.control.Registry;
import dev.semel.internal.json.JsonSerde;
import dev.semel.internal.kafka.Writer;
import dev.semel.internal.model.Changes;
import dev.semel.internal.model.Partitioning;
import dev.semel.internal.model.Rejection;
import dev.semel.internal.model.StateIds;
import dev.semel.internal.model.TaskId;
import dev.semel.internal.plan.Plan;
import dev.semel.internal.plan.Stage;
import dev.semel.internal.record.RecordContext;
import dev.semel.internal.record.TopicSpec;
import dev.semel.internal.settings.Identity;
import dev.semel.internal.state.StateKind;
import dev.semel.internal.state.StateSpec;
import dev.semel.internal.state.StoredKeys;
import dev.semel.internal.state.ValueCodec;
import java.time.Duration;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/**
 * Sets or deletes one key of a stopped pipeline, in its changelog. Making one checks, and writes
 * nothing.
 */
public final class StateEdit {
  private static final ObjectMapper JSON =
      new ObjectMapper()
          .enable(
              DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS,
              DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

  private final Connection connection;
  private final LoggedState source;
  private final Plan plan;
  private final StateSpec state;
  private final TaskId task;
  private final Changes changes = new Changes(1);

  /**
   * @param json the new value as a query would show it, or null to delete the key
   * @param partition where a new key goes, unless that is where Kafka's Java producer puts it
   */
  public StateEdit(
      LoggedState source,
      Connection connection,
      String name,
      byte[] key,
      @Nullable String json,
      @Nullable Integer partition) {
    this.connection = connection;
    this.source = source;
    this.plan = source.plan();
    this.state = Queries.stateIn(plan, name);
    if (json == null
        ? !(state.kind() instanceof StateKind.Declared)
        : state.kind() != StateKind.Declared.VALUE) {
      throw refusal(
          "is a "
              + state.kind().text()
              + ". Only a value or a running aggregate can be set, and only those, maps and lists deleted");
    }
    checkStopped();
    String stage = plan.stageOf(state).name();
    int tasks = source.tasks(stage);
    Queries.Found found = new Queries(source, name).find(key, System.nanoTime()).orElse(null);
    this.task = found != null ? found.task() : placeOfNew(source, key, partition, tasks);
    if (partition != null && partition != task.partition()) {
      throw refusal("has that key in partition " + task.partition() + ", and nowhere else");
    }
    checkNoPages(source);
    if (json != null) {
      if (found == null) {
        checkSpelling(key);
      }
      if (found == null && state.expiryMillis() > 0) {
        throw refusal("expires, and a key that is added here never would");
      }
      changes.add(StoredKeys.prefixOf(source.idOf(name), key), encode(json));
    } else if (found == null) {
      throw refusal("has nothing for that key");
    } else {
      IntStream.range(0, found.entries().size())
          .forEach(index -> changes.add(found.entries().key(index), null));
    }
  }

  private TaskId placeOfNew(LoggedState source, byte[] key, @Nullable Integer given, int tasks) {
    Stage stage = plan.stageOf(state);
    if (given == null && source.placedOtherwise()) {
      throw refusal(
          "has nothing for that key, and its keys are not where Kafka's Java producer puts them. To add one, give its --partition");
    } else if (given != null && (given < 0 || given >= tasks)) {
      throw refusal("has the partitions 0 to " + (tasks - 1));
    }
    return new TaskId(
        stage.name(),
        given == null || stage.sources().isEmpty() ? Partitioning.of(key, tasks) : given);
  }

  /** A stored key that its serde would not write keeps the pipeline from starting. */
  private void checkSpelling(byte[] key) {
    TopicSpec keys = plan.stageOf(state).keys();
    Headers headers = TopicSpec.editable(RecordContext.NO_HEADERS);
    try {
      if (Arrays.equals(
          key, keys.encodeKey(headers, keys.decodeKey(RecordContext.NO_HEADERS, key.clone())))) {
        return;
      }
    } catch (Rejection e) {
      // It is no key of that serde at all.
    }
    throw refusal(
        "has nothing for that key, and its serde would not write a key so. Give the key's exact bytes, if need be with --hex");
  }

  private ValueCodec codec() {
    return plan.codecs().of(state.name(), state.values(), null);
  }

  /** Only its aggregate knows which pages are a key's, and would delete them with it. */
  private void checkNoPages(StateSource source) {
    for (StateSpec serving : plan.states().values()) {
      if (serving.kind() != StateKind.BuiltIn.PAGES
          || !StateSpec.ownerOf(serving.name()).equals(state.name())) {
        continue;
      }
      int id = source.idOf(serving.name());
      if (source.read(new Span(task, StateIds.startOf(id), StateIds.startOf(id + 1), 1), 0).size()
          > 0) {
        throw refusal("keeps large keys in pages in that partition, and so cannot be changed here");
      }
    }
  }

  /**
   * It must read back as it was given, so that a field which is misspelt or missing is not passed
   * over.
   */
  private byte[] encode(String json) {
    Serde<?> reader =
        state.values() instanceof JsonSerde<?> own
            ? own
            : JsonSerde.of(requireNonNull(state.initial()).getClass());
    byte[] stored;
    String shown;
    try {
      Object value = reader.deserializer().deserialize("", json.getBytes(UTF_8));
      if (value == null) {
        throw refusal("cannot hold null. Delete the key");
      }
      stored = codec().encode(value);
      Object result = state.result().apply(codec().decode(stored));
      shown = result == null ? "null" : Rendering.json(Rendering.of(state, result));
      if (JSON.readTree(shown).equals(StateEdit::compare, JSON.readTree(json))) {
        return stored;
      }
    } catch (SerializationException | Rejection | JsonProcessingException e) {
      throw refusal("cannot take that value: " + e.getMessage());
    }
    throw refusal(
        "would show that value as "
            + shown
            + ". Give it with exactly the fields that a query shows");
  }

  private static int compare(JsonNode one, JsonNode other) {
    return one.isNumber() && other.isNumber()
        ? one.decimalValue().compareTo(other.decimalValue())
        : one.equals(other) ? 0 : 1;
  }

  public int partition() {
    return task.partition();
  }

  /** The connection's writer must have transactions. */
  public void execute() {
    TopicPartition changelog = source.changelogOf(task);
    Writer writer = connection.clients().writer(new Identity(plan.pipeline(), "state"));
    try {
      writer.open();
      writer.begin();
      Writer.Receipt receipt = writer.send(changelog, changes);
      long deadline = System.nanoTime() + connection.settings().commitTimeout().toNanos();
      while (receipt.nextOffset().isEmpty() && System.nanoTime() - deadline < 0) {
        Utils.sleep(10);
      }
      // The records are in the log now, so a worker that joins after this look waits for them in
      // its restore. So does a rescale.
      checkStopped();
      source.checkNotRescaled();
      if (receipt.nextOffset().isEmpty()) {
        writer.abort();
        throw new SemelException(
            "Kafka has not taken the change. It may be too large for the changelog "
                + changelog.topic()
                + ".");
      }
      writer.commit();
    } finally {
      writer.close(Duration.ofSeconds(5));
    }
  }

  private void checkStopped() {
    Registry.checkStopped(plan.pipeline(), connection.cluster());
  }

  private SemelException refusal(String clause) {
    return new SemelException("The state '%s' %s.".formatted(state.name(), clause));
  }
}
