package dev.semel.internal.sim;

import dev.semel.Flow;
import dev.semel.Topic;
import dev.semel.internal.sim.TimeInput.Event;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

/** One use of event time, and the rows that plain collections say it must write. */
interface TimeCase {
  /** Adds the steps. Each row is text that names its key. */
  Flow<String, String> build(Flow<String, Event> left, Flow<String, Event> right);

  /** Returns all rows, in any order, once the input has ended. */
  List<String> expected(TimeInput left, TimeInput right);

  /** Returns the events of an input that it must set aside. */
  default List<Event> late(TimeInput input, boolean isLeft) {
    return isLeft ? input.behind : List.of();
  }

  /** Returns rows that must be out once the left watermark has got this far. */
  default List<String> dueBy(long watermark, TimeInput left) {
    return List.of();
  }

  static Flow<String, Event> byKey(Flow<String, Event> flow, String shuffle) {
    return flow.keyBy(Event::key).shuffle(Topic.json(shuffle, Event.class));
  }

  static <K> Map<K, List<Event>> group(List<Event> events, Function<Event, K> key) {
    return events.stream().collect(Collectors.groupingBy(key));
  }
}
