package dev.semel.chaos.workload;

/** One way in which what Kafka holds differs from the result of a run without faults. */
public record Finding(Kind kind, String detail) {
  public enum Kind {
    /** The pipeline has committed past an input that has no output. */
    LOSS,
    /** An input has more than one output. */
    DUPLICATE,
    /** The outputs of a key are not in the order of its inputs. */
    REORDERING,
    /** An input of an aborted transaction has an output. */
    ABORTED_READ,
    /** An output, or the changelog, shows state that the committed input does not give. */
    WRONG_STATE,
    /** Input is left unprocessed, or an open transaction keeps readers from the results. */
    STALL
  }
}
