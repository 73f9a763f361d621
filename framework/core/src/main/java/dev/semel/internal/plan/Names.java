package dev.semel.internal.plan;

import dev.semel.SemelException;
import java.util.Objects;
import java.util.regex.Pattern;
import org.apache.kafka.common.TopicPartition;

/** The rules for names that end up in topic names and on disk. */
public final class Names {
  private static final int MAX_TOPIC_CHARS = 249;
  private static final Pattern STATE_TOPIC = Pattern.compile(".*-(shuffle|changelog(\\.\\d+)?)");

  /** Short enough that a pipeline's and a stage's fit in one topic name. */
  private static final int MAX_NAME_CHARS = 100;

  private Names() {}

  /** No pipeline's name has the two dashes, so no two pipelines can share a changelog. */
  public static String changelogTopic(String pipeline, String stage) {
    return pipeline + "--" + stage + "-changelog";
  }

  /**
   * Returns the changelog that a pipeline's rescale with this number writes. The first has the
   * number 1.
   */
  public static String changelogTopic(String pipeline, String stage, int rescale) {
    return checkTopic(changelogTopic(pipeline, stage) + "." + (rescale + 1));
  }

  /** Returns whether a topic is one of a pipeline's changelogs or shuffles, by its name. */
  public static boolean holdsState(String pipeline, String topic) {
    return topic.startsWith(pipeline + "--") && STATE_TOPIC.matcher(topic).matches();
  }

  public static String controlTopic(String pipeline) {
    return pipeline + "-control";
  }

  public static String deadLetterTopic(String pipeline) {
    return pipeline + "-dead-letters";
  }

  public static String lateTopic(String pipeline) {
    return pipeline + "-late";
  }

  /** Returns where dead letters are fed back. Every task reads all of it, and takes its own. */
  public static TopicPartition redrivePartition(String pipeline) {
    return new TopicPartition(pipeline + "--redrive", 0);
  }

  /** Returns where tasks record the redrives that they have taken. */
  public static TopicPartition receiptPartition(String pipeline) {
    return new TopicPartition(pipeline + "--receipts", 0);
  }

  public static String checkTopic(String name) {
    return check("topic", name, MAX_TOPIC_CHARS);
  }

  /** A stage that its author has not named has the name of its input, which may be long. */
  static String checkChangelog(String pipeline, String stage) {
    String topic = changelogTopic(pipeline, stage);
    if (topic.length() > MAX_TOPIC_CHARS) {
      throw new SemelException(
          ("The stage that reads the topic %s is named after it, and that is too long for the name"
                  + " of its changelog. Give the stage a name, with inStage(\"NAME\") on that flow.")
              .formatted(stage));
    }
    return topic;
  }

  public static String checkPipeline(String name) {
    if ((check("pipeline", name) + "-").contains("--")) {
      throw new SemelException(
          "'%s' is not a legal pipeline name. It may neither hold \"--\" nor end in '-'."
              .formatted(name));
    }
    return name;
  }

  /** Checks the name of a stage or a state; {@code what} says which. */
  public static String check(String what, String name) {
    return check(what, name, MAX_NAME_CHARS);
  }

  private static String check(String what, String name, int maxChars) {
    Objects.requireNonNull(name, "name");
    boolean legal =
        !name.isEmpty() && name.length() <= maxChars && !name.equals(".") && !name.equals("..");
    for (int i = 0; legal && i < name.length(); i++) {
      char c = name.charAt(i);
      legal = (c < 128 && Character.isLetterOrDigit(c)) || c == '.' || c == '_' || c == '-';
    }
    if (!legal) {
      String shown = name.substring(0, Math.min(name.length(), 60)).replaceAll("\\p{C}", "?");
      throw new SemelException(
          "'%s' is not a legal %s name. Use 1 to %d ASCII letters, digits, '.', '_' and '-'."
              .formatted(shown, what, maxChars));
    }
    return name;
  }
}
