package dev.semel;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** What {@code --param KEY=VALUE} gives a {@link ParameterizedProvider}. Not thread-safe. */
public final class Params {
  private final Map<String, String> values;
  private final Set<String> unread;

  private Params(Map<String, String> values) {
    this.values = Map.copyOf(values);
    this.unread = new TreeSet<>(values.keySet());
  }

  /** Returns these values, as for a test. */
  public static Params of(Map<String, String> values) {
    return new Params(values);
  }

  /** Returns a value, if it was given. */
  public Optional<String> get(String key) {
    unread.remove(key);
    return Optional.ofNullable(values.get(key));
  }

  /** Returns a value, or throws a {@link SemelException} that asks for it. */
  public String require(String key) {
    return get(key).orElseThrow(() -> new SemelException("It needs --param " + key + "=VALUE."));
  }

  /** Returns the keys that no one has asked for, which may be misspelt. */
  public List<String> unread() {
    return List.copyOf(unread);
  }
}
