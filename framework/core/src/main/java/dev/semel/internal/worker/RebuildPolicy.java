package dev.semel.internal.worker;

import dev.semel.SemelException;
import dev.semel.internal.model.TaskId;
import dev.semel.internal.model.Tenure;
import dev.semel.internal.store.StoreFault;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides whether a store's fault is mended by rebuilding it. Thread-safe. */
final class RebuildPolicy {
  private static final Logger LOG = LoggerFactory.getLogger(RebuildPolicy.class);
  private static final int MAX_PER_TASK = 3;

  private final Map<TaskId, Set<Tenure>> damaged = new HashMap<>();

  /** Returns if the tenure should be rewound, and otherwise throws what stops the pipeline. */
  synchronized void allow(Tenure tenure, StoreFault fault) {
    if (!fault.corrupt()) {
      throw fault;
    }
    Set<Tenure> tenures = damaged.computeIfAbsent(tenure.task(), unused -> new HashSet<>());
    if (!tenures.add(tenure)) {
      return;
    }
    if (tenures.size() > MAX_PER_TASK) {
      throw new SemelException(
          "The store of the task %s was damaged %d times, so check its disk. %s"
              .formatted(tenure.task(), tenures.size(), fault.getMessage()),
          fault);
    }
    LOG.warn("{} It is rebuilt from its changelog.", fault.getMessage());
  }
}
