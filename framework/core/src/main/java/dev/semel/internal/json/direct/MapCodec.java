package dev.semel.internal.json.direct;

import dev.semel.internal.json.jackson.CollectionKind;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A map with strings for keys.
 *
 * @param stored whether it must be of a plain kind, since any other would be named or checked
 */
record MapCodec(Codec values, Supplier<Map<String, @Nullable Object>> empty, boolean stored)
    implements Codec {
  @Override
  public @Nullable Object read(Scanner in) throws Throwable {
    if (!in.open('{')) {
      return null;
    }
    Map<String, @Nullable Object> map = empty.get();
    for (boolean more = false; !in.close('}'); more = true) {
      String key = more && !in.skip(',') ? null : in.readName();
      if (key == null) {
        return null;
      }
      boolean isNull = in.skip(Label.NULL);
      Object value = isNull ? values.absent() : values.read(in);
      if (value == null && !isNull) {
        return null;
      }
      map.put(key, value);
    }
    return map;
  }

  @Override
  public boolean write(Object value, Output out) throws Throwable {
    Class<?> kind = value.getClass();
    boolean known =
        kind == HashMap.class
            || kind == LinkedHashMap.class
            || (stored ? CollectionKind.isImmutable(value) : ArrayCodec.isOfJdk(value));
    int start = out.open();
    if (!known || start < 0) {
      return false;
    }
    for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
      if (!(entry.getKey() instanceof String key) || !out.comma() || !out.putString(key)) {
        return false;
      }
      out.put(':');
      if (!out.putValue(values, entry.getValue())) {
        return false;
      }
    }
    return out.close(start, '{', '}');
  }
}
