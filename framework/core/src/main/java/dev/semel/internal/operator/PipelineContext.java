package dev.semel.internal.operator;

import dev.semel.internal.key.KeyLedger;
import dev.semel.internal.model.ShuffleTopic;
import dev.semel.internal.state.Codecs;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.Uuid;

/** What a task's operators may ask of the deployed pipeline. */
public interface PipelineContext {
  String pipelineName();

  Codecs codecs();

  Tracing tracing();

  /** Returns how many replays have had the pipeline do anything again. */
  int incarnation();

  /** Returns how many tasks a stage has. */
  int tasks(String stage);

  /** Returns one more than the number of times that a stage has been rescaled. */
  int generation(String stage);

  /** Returns how often any stage has been rescaled. */
  int rescales();

  /**
   * Returns whether a rescale has put an input's state where Kafka's Java producer puts its keys.
   */
  boolean placedByRescale(String input);

  int stateId(String state);

  Uuid topicId(String input);

  /** Returns the heap that a step may take for an index of its state, over all its tasks. */
  long indexBytes();

  ShuffleTopic shuffle(String topic);

  List<KeyLedger> keyLedgers();

  /** Returns each row of a table by its key's identity. They may change. */
  Map<ByteBuffer, Object> table(String topic);
}
