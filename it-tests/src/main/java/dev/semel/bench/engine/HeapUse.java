package dev.semel.bench.engine;

import com.sun.management.GarbageCollectionNotificationInfo;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.lang.management.MemoryUsage;
import java.util.Map;
import java.util.concurrent.atomic.LongAccumulator;
import java.util.function.Supplier;
import javax.management.Notification;
import javax.management.NotificationEmitter;
import javax.management.openmbean.CompositeData;

/**
 * How much heap a run needed. The true peak of live data lies between the two figures.
 *
 * @param peakAfterGcBytes the most that any collection left behind, old garbage included
 * @param liveAtEndBytes what a full collection left after the last record, with the job running
 */
public record HeapUse(long peakAfterGcBytes, long liveAtEndBytes) {
  /** Starts to watch this JVM. Asking the result forces a full collection. */
  static Supplier<HeapUse> watch() {
    LongAccumulator peak = new LongAccumulator(Math::max, 0);
    for (GarbageCollectorMXBean collector : ManagementFactory.getGarbageCollectorMXBeans()) {
      if (collector instanceof NotificationEmitter emitter) {
        emitter.addNotificationListener(
            (event, back) -> peak.accumulate(leftBy(event)), null, null);
      }
    }
    return () -> {
      System.gc();
      long live = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
      return new HeapUse(Math.max(peak.get(), live), live);
    };
  }

  private static long leftBy(Notification collection) {
    Map<String, MemoryUsage> pools =
        GarbageCollectionNotificationInfo.from((CompositeData) collection.getUserData())
            .getGcInfo()
            .getMemoryUsageAfterGc();
    long bytes = 0;
    for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
      MemoryUsage usage = pools.get(pool.getName());
      if (usage != null && pool.getType() == MemoryType.HEAP) {
        bytes += usage.getUsed();
      }
    }
    return bytes;
  }
}
