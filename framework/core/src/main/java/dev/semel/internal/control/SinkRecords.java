package dev.semel.internal.control;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.semel.SemelException;
import dev.semel.internal.sink.OutboxId;
import dev.semel.internal.sink.RowLayout;
import dev.semel.internal.sink.SinkSpec;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * What the control topic says of sinks: the layouts of their rows, when those were written, and
 * their last errors. Thread-safe.
 */
public final class SinkRecords {
  private static final String LAYOUT = "sink/";
  private static final String ERROR = "sink-error/";
  private static final String WRITTEN = "sink-written/";
  private static final int MARKS_PER_KEEP = 8;

  /** All rows before an offset were in the database by a time. */
  record Mark(long millis, long offset) {}

  /**
   * The last error of one partition of an outbox.
   *
   * @param millis when it began
   * @param lasts whether nothing has succeeded there since
   */
  public record LastError(long millis, String text, boolean lasts) {}

  private final ControlTopic control;

  SinkRecords(ControlTopic control) {
    this.control = control;
  }

  /** Precedes the first row in a sink's present layout. */
  void publish(SinkSpec sink) {
    RowLayout known = stored(sink.name(), sink.layout().id());
    if (known == null) {
      control.set(
          layoutKey(sink.name(), sink.layout().id()),
          ControlTopic.newValue().set("layout", ControlTopic.toJson(sink.layout())));
    } else if (!known.equals(sink.layout())) {
      throw new SemelException(
          "The columns of the sink '%s' have the hash of earlier ones. Put its fields in another order."
              .formatted(sink.name()));
    }
  }

  /** Returns a layout, or null if no version of the pipeline has had it. It may ask the cluster. */
  public @Nullable RowLayout layout(String sink, int id) {
    if (stored(sink, id) == null) {
      control.refresh();
    }
    return stored(sink, id);
  }

  private @Nullable RowLayout stored(String sink, int id) {
    return control
        .flag(layoutKey(sink, id))
        .map(flag -> ControlTopic.fromJson(flag.path("layout"), RowLayout.class))
        .orElse(null);
  }

  private static String layoutKey(String sink, int id) {
    return LAYOUT + sink + "/" + Integer.toHexString(id);
  }

  /**
   * Notes how far a partition of an outbox is written, and returns how far it was at least {@code
   * keepMillis} ago. The rows' own timestamps would not do, since they may have waited for days.
   */
  long writtenLongAgo(Uuid topicId, int partition, long offset, long nowMillis, long keepMillis) {
    if (keepMillis == 0) {
      return offset;
    }
    String key = WRITTEN + topicId + "/" + partition;
    List<Mark> stored =
        control
            .flag(key)
            .map(flag -> List.of(ControlTopic.fromJson(flag.path("marks"), Mark[].class)))
            .orElse(List.of());
    List<Mark> marks = new ArrayList<>();
    long old = 0;
    for (Mark mark : stored) {
      long reached = Math.min(mark.offset, offset); // The database may have gone back.
      if (nowMillis - mark.millis >= keepMillis) {
        old = reached;
        marks.clear();
      }
      marks.add(new Mark(mark.millis, reached));
    }
    Mark last = marks.isEmpty() ? new Mark(nowMillis - keepMillis, 0) : marks.get(marks.size() - 1);
    if (offset > last.offset && nowMillis - last.millis >= keepMillis / MARKS_PER_KEEP) {
      marks.add(new Mark(nowMillis, offset));
    }
    if (!marks.equals(stored)) {
      control.set(key, ControlTopic.newValue().set("marks", ControlTopic.toJson(marks)));
    }
    return old;
  }

  /** Records an error in the background, unless it is the one that lasts already. */
  public void failed(OutboxId outbox, String text, long millis) {
    if (errorAt(errorKey(outbox)).filter(last -> last.lasts && last.text.equals(text)).isEmpty()) {
      control.setLater(errorKey(outbox), flagOf(new LastError(millis, text, true)));
    }
  }

  /** Records in the background an error that is over already. */
  public void passed(OutboxId outbox, String text, long millis) {
    control.setLater(errorKey(outbox), flagOf(new LastError(millis, text, false)));
  }

  /** Records the error that stops the instance, and waits for that. */
  public void stopped(OutboxId outbox, String text, long millis) {
    control.set(errorKey(outbox), flagOf(new LastError(millis, text, true)));
  }

  /** Records in the background that the last error is over, if it was not. */
  public void succeeded(OutboxId outbox) {
    errorAt(errorKey(outbox))
        .filter(LastError::lasts)
        .ifPresent(
            last ->
                control.setLater(
                    errorKey(outbox), flagOf(new LastError(last.millis, last.text, false))));
  }

  /** Returns the latest of a sink's errors that last, or else the latest of all. */
  public Optional<LastError> lastError(String sink) {
    return control.flags(ERROR + sink + "/").stream()
        .flatMap(key -> errorAt(key).stream())
        .max(Comparator.comparing(LastError::lasts).thenComparingLong(LastError::millis));
  }

  private Optional<LastError> errorAt(String key) {
    return control
        .flag(key)
        .map(flag -> ControlTopic.fromJson(flag.path("error"), LastError.class));
  }

  private static String errorKey(OutboxId outbox) {
    return ERROR + outbox.sink() + "/" + outbox.partition();
  }

  private static ObjectNode flagOf(LastError error) {
    return ControlTopic.newValue().set("error", ControlTopic.toJson(error));
  }
}
