package dev.semel.internal.worker;

import dev.semel.internal.commit.Effect;
import dev.semel.internal.model.Tenure;
import dev.semel.internal.task.TaskStart;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;

/** What other threads may send to a worker's poll thread. No method waits for it. */
interface PollMail {
  /** The task's store is level with its offsets. */
  void started(TaskStart start);

  /** So many bytes of input have left the processing thread's inbox. */
  void consumed(long bytes);

  /** Replaces the partitions that are not fetched although their tasks run. */
  void holdBack(Set<TopicPartition> partitions);

  /** Ends a tenure, and begins the task's next at its committed offsets. */
  void rewind(Tenure tenure);

  /** The commit thread is done with a tenure, and has committed it {@code whole} or not. */
  void released(Tenure tenure, boolean whole);

  /** Commits offsets with no transaction, which only the consumer can do. */
  void commitOffsets(Effect.CommitOffsetsAlone commit);
}
