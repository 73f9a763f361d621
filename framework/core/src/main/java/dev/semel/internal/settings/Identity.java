package dev.semel.internal.settings;

/**
 * What Kafka knows one worker by. It is the same after a restart, so that the new process takes the
 * old one's place in the group and fences its producer.
 */
public record Identity(String pipeline, String groupInstanceId) {
  /** Returns the identity of an instance's worker; the first goes by the instance's own id. */
  public static Identity of(String pipeline, String instanceId, int worker) {
    return new Identity(pipeline, worker == 0 ? instanceId : instanceId + "-worker" + worker);
  }

  /** Returns the instance that the worker with this {@code group.instance.id} belongs to. */
  public static String instanceOf(String groupInstanceId) {
    return groupInstanceId.replaceFirst("-worker\\d+$", "");
  }

  public String transactionalId() {
    return transactionalIdPrefix(pipeline) + groupInstanceId;
  }

  /** No name has a colon, so no pipeline's prefix is the start of another's. */
  public static String transactionalIdPrefix(String pipeline) {
    return pipeline + ":";
  }
}
