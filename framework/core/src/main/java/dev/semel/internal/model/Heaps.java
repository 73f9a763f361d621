package dev.semel.internal.model;

import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.concurrent.PriorityBlockingQueue;
import org.jspecify.annotations.Nullable;

/** The JDK's two priority queues, which have no interface for their order. */
public final class Heaps {
  private Heaps() {}

  public static boolean isHeap(Object value) {
    return value instanceof PriorityQueue || value instanceof PriorityBlockingQueue;
  }

  public static @Nullable Comparator<?> comparatorOf(Object heap) {
    return heap instanceof PriorityQueue<?> plain
        ? plain.comparator()
        : ((PriorityBlockingQueue<?>) heap).comparator();
  }
}
