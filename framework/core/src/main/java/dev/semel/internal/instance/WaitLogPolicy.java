package dev.semel.internal.instance;

import dev.semel.internal.metrics.Wait;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Decides which waits are worth a line in the log: those whose time has stood still for a while.
 * One that lasts is repeated each hour, and no topic is reported twice in ten minutes.
 */
final class WaitLogPolicy {
  private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(30);
  private static final long REPEAT_NANOS = TimeUnit.HOURS.toNanos(1);
  private static final long GAP_NANOS = TimeUnit.MINUTES.toNanos(10);

  private record Place(String topic, @Nullable Long watermark) {}

  /** When each place at which time stands is due to be reported. */
  private Map<Place, Long> dueNanos = Map.of();

  /** By topic. */
  private final Map<String, Long> reportedNanos = new HashMap<>();

  /** Takes all the waits that there are now. */
  List<Wait> toReport(List<Wait> waits, long nowNanos) {
    reportedNanos.values().removeIf(then -> nowNanos - then >= GAP_NANOS);
    Map<Place, Long> next = new HashMap<>();
    List<Wait> report = new ArrayList<>();
    for (Wait wait : waits) {
      Place place = new Place(wait.topic(), wait.watermark());
      long due = dueNanos.getOrDefault(place, nowNanos + PATIENCE_NANOS);
      if (nowNanos - due >= 0 && !reportedNanos.containsKey(wait.topic())) {
        report.add(wait);
        due = nowNanos + REPEAT_NANOS;
      }
      next.put(place, due);
    }
    report.forEach(wait -> reportedNanos.put(wait.topic(), nowNanos));
    dueNanos = next;
    return report;
  }
}
