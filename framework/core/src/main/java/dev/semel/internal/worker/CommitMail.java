package dev.semel.internal.worker;

import dev.semel.internal.commit.Membership;
import dev.semel.internal.commit.Pace;
import dev.semel.internal.commit.Part;
import dev.semel.internal.kafka.KafkaFault;
import dev.semel.internal.model.Tenure;
import dev.semel.internal.store.Store;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What other threads may send to a worker's commit thread. No method waits for it. */
interface CommitMail {
  /** From now on the tenure's committed changes go into this store. */
  void adopt(Tenure tenure, Store store);

  void membershipChanged(Membership membership);

  /** {@code inputDrained} tells that the worker is keeping up, and has time to spare. */
  void commit(long epoch, List<Part> parts, Pace.Size size, boolean inputDrained);

  /** No further part of this tenure comes. */
  void release(Tenure tenure);

  /** Answers {@link PollMail#commitOffsets}. */
  void offsetsCommitted(@Nullable KafkaFault failure);
}
