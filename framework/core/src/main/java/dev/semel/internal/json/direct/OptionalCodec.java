package dev.semel.internal.json.direct;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** An optional, which is its value or {@code null}. */
record OptionalCodec(Codec content) implements Codec {
  @Override
  public @Nullable Object read(Scanner in) throws Throwable {
    Object value = content.read(in);
    return value == null ? null : Optional.of(value);
  }

  @Override
  public boolean write(Object value, Output out) throws Throwable {
    return out.putValue(content, ((Optional<?>) value).orElse(null));
  }

  @Override
  public Object absent() {
    return Optional.empty();
  }
}
