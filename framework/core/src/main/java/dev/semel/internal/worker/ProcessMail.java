package dev.semel.internal.worker;

import dev.semel.internal.commit.Effect;
import dev.semel.internal.model.InputBatch;
import dev.semel.internal.model.Tenure;
import dev.semel.internal.task.TaskStart;
import dev.semel.internal.time.SourceWatermarks;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.TopicPartition;

/** What other threads may send to a worker's processing thread. No method waits for it. */
public interface ProcessMail {
  /** Begins a tenure's work. */
  void activate(TaskStart start);

  void offer(Tenure tenure, InputBatch batch);

  /** Takes back a batch's word that more input was waiting. */
  void noMoreInput();

  /** Ends tenures. Their open work is sealed first if {@code commit}, and is dropped otherwise. */
  void release(List<Tenure> tenures, boolean commit);

  /** An epoch's outcome is known, and with it how large the next ones may be. */
  void settled(Effect.Settled settled, long maxEpochBytes);

  /** Lets the tasks move time where their records do not. */
  void review(SourceWatermarks watermarks);

  /** Takes a batch of the redrive topic that was read from an offset. */
  void redrive(InputBatch batch, long from);

  /** Returns the offset of the redrive topic from which some task needs a batch. */
  long redriveWanted();

  /** Returns the offset of the redrive topic that all tasks have reached. */
  long redriveReached();

  void setPaused(boolean nowPaused, CompletableFuture<Boolean> done);

  /** All that was offered before this call is from the old position, and all after from the new. */
  void seek(Tenure tenure, TopicPartition partition, long offset, CompletableFuture<Boolean> done);
}
