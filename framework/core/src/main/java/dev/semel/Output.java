package dev.semel;

/**
 * A step that writes records to Kafka or to a database. See {@link Flow#write} and {@link
 * Flow#route}.
 */
public final class Output {
  private final Flow<?, ?> step;

  Output(Flow<?, ?> step) {
    this.step = step;
  }

  /** Names the step, as {@link Flow#named} does. */
  public Output named(String name) {
    step.named(name);
    return this;
  }

  /**
   * Adds a policy for the step, as {@link Flow#onFailure} does. A record fails here if no topic can
   * be chosen for it, or it cannot be encoded, or Kafka would refuse it. The policy also applies to
   * a row that a database refuses.
   */
  public Output onFailure(OnFailure policy) {
    step.onFailure(policy);
    return this;
  }
}
