package dev.semel.internal.state;

import dev.semel.internal.json.JsonSerde;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serializer;
import org.jspecify.annotations.Nullable;

/**
 * What can be told of stored bytes from their serdes: the shape of JSON, and otherwise the
 * serializer's class. It is kept in the control topic.
 *
 * @param kinds the kind of value at each path
 */
public record Format(Map<String, String> kinds) {
  private static final List<String> WIDENING =
      List.of("byte", "short", "int", "long", "number", "decimal");
  private static final String ENUM = "enum ";

  /** A serde that is made of others. */
  public interface Composite {
    List<Serde<?>> parts();
  }

  /** A serde that reads and writes the bytes of {@code base}, and has others for further values. */
  public record Extension<T>(Serde<?> base, Serializer<T> serializer, Deserializer<T> deserializer)
      implements Serde<T> {}

  public static Format of(List<Serde<?>> serdes) {
    Map<String, String> kinds = new TreeMap<>();
    for (int i = 0; i < serdes.size(); i++) {
      add(i == 0 ? "value" : "value" + (i + 1), serdes.get(i), kinds);
    }
    return new Format(kinds);
  }

  private static void add(String path, Serde<?> serde, Map<String, String> kinds) {
    if (serde instanceof JsonSerde<?> json) {
      json.shape().forEach((inner, kind) -> kinds.put(path + inner, kind));
    } else if (serde instanceof Extension<?> extension) {
      add(path, extension.base(), kinds);
    } else if (serde instanceof Composite composite) {
      kinds.put(path, composite.parts().size() + " parts");
      for (int i = 0; i < composite.parts().size(); i++) {
        add(path + "." + i, composite.parts().get(i), kinds);
      }
    } else {
      // The names of lambdas and anonymous classes change with unrelated code.
      Class<?> type = serde.serializer().getClass();
      kinds.put(
          path,
          type.isSynthetic() || type.isAnonymousClass()
              ? "a serde with no name"
              : type.getSimpleName());
    }
  }

  /** Returns whether values of this format read as the newer one, with nothing lost. */
  public boolean readsAs(Format newer) {
    return kinds.entrySet().stream()
            .allMatch(old -> fits(old.getValue(), newer.kinds.get(old.getKey())))
        && newer.kinds.entrySet().stream()
            .noneMatch(
                field ->
                    field.getValue().endsWith("!")
                        && !kinds.containsKey(field.getKey())
                        && kinds.containsKey(
                            field
                                .getKey()
                                .substring(0, Math.max(0, field.getKey().lastIndexOf('.')))));
  }

  private static boolean fits(String old, @Nullable String newer) {
    if (newer == null || (newer.endsWith("!") && !old.endsWith("!"))) {
      return false;
    }
    String from = old.replace("!", "");
    String to = newer.replace("!", "");
    if (from.startsWith(ENUM)) {
      return to.equals("text")
          || (to.startsWith(ENUM) && constantsOf(to).containsAll(constantsOf(from)));
    }
    if (from.equals("long") && to.equals("number")) {
      return false; // A double would round the larger ones.
    }
    return from.equals(to)
        || (from.equals("float") && fits("number", to))
        || (WIDENING.contains(from) && WIDENING.indexOf(from) < WIDENING.indexOf(to));
  }

  private static List<String> constantsOf(String kind) {
    return List.of(kind.substring(ENUM.length()).split("\\|", -1));
  }

  @Override
  public String toString() {
    String main = kinds.getOrDefault("value", "bytes");
    String rest =
        kinds.entrySet().stream()
            .filter(field -> !field.getKey().equals("value"))
            .map(
                field ->
                    field.getKey().replaceFirst("^value\\.", "")
                        + ": "
                        + field.getValue().replace("!", ""))
            .collect(Collectors.joining(", "));
    return (Character.isLowerCase(main.charAt(0)) && !main.contains(" ") ? "JSON " : "")
        + main.replace("!", "")
        + (rest.isEmpty() ? "" : " {" + rest + "}");
  }
}
