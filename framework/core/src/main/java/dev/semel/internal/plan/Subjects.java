package dev.semel.internal.plan;

import dev.semel.internal.record.TopicSpec;
import dev.semel.internal.shuffle.ShuffleSpec;
import dev.semel.internal.state.Format;
import dev.semel.internal.state.StateSpec;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.common.serialization.Serde;

/** The subjects that a schema registry needs for a plan's shuffles and states. */
public final class Subjects {
  /**
   * One use of an author's serde.
   *
   * @param topic what the serde is told
   * @param holder a noun for the shuffle or the state
   */
  public record Subject(String topic, boolean key, String holder) {
    /** Returns its name under the usual strategy of Apicurio and of Confluent. */
    public String name() {
      return topic + (key ? "-key" : "-value");
    }
  }

  private final Map<String, Subject> found = new TreeMap<>();

  private Subjects() {}

  /** Returns one for each serde that is neither Semel's nor one of Kafka's plain ones, sorted. */
  public static List<Subject> of(Plan plan) {
    Subjects subjects = new Subjects();
    for (Stage stage : plan.stages()) {
      for (ShuffleSpec shuffle : stage.received()) {
        TopicSpec topic = shuffle.topic();
        if (!shuffle.replies()) { // Those go to a task by its number.
          subjects.add(topic.name(), true, topic.keys(), "the shuffle " + shuffle.name());
        }
        subjects.add(topic.name(), false, topic.values(), "the shuffle " + shuffle.name());
      }
      for (StateSpec state : stage.states()) {
        String holder = "the state " + StateSpec.ownerOf(state.name());
        state
            .codecs()
            .forEach(
                (codec, serde) ->
                    subjects.add(
                        plan.codecs().topic(codec),
                        codec.equals(state.name() + "-keys"),
                        serde,
                        holder));
      }
    }
    return List.copyOf(subjects.found.values());
  }

  private void add(String topic, boolean key, Serde<?> serde, String holder) {
    if (serde instanceof Format.Composite composite) {
      List<Serde<?>> parts = composite.parts();
      for (int place = 0; place < parts.size(); place++) {
        add(parts.size() == 1 ? topic : topic + "-" + place, key, parts.get(place), holder);
      }
    } else if (!serde
        .serializer()
        .getClass()
        .getName()
        .matches("(dev\\.semel\\.internal|org\\.apache\\.kafka\\.common)\\..*")) {
      Subject subject = new Subject(topic, key, holder);
      found.putIfAbsent(subject.name(), subject);
    }
  }
}
