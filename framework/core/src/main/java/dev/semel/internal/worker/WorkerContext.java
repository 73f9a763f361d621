package dev.semel.internal.worker;

import dev.semel.internal.model.TaskId;
import dev.semel.internal.model.Tenure;
import dev.semel.internal.outbox.SinkLoop;
import dev.semel.internal.settings.Identity;
import dev.semel.internal.store.StoreFault;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** All that a worker's loops know of it, and of each other. Thread-safe. */
interface WorkerContext {
  Identity identity();

  /** Returns what differs for each start of the instance. */
  String run();

  PollMail poller();

  ProcessMail processor();

  CommitMail committer();

  RestoreMail restorer();

  /** Returns null unless the task is that of an outbox. */
  @Nullable SinkLoop sinkOf(TaskId task);

  /** Has a task start again with a new store if its own is damaged, and throws any other fault. */
  void onStoreFault(Tenure tenure, StoreFault fault);

  /** Returns how long a client may take to close. */
  Duration closeTimeout();
}
