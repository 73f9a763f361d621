package dev.semel.internal.operator;

import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;

/** Holds each key's latest record until the cut. A record without a key passes at once. */
public final class LatestPerKey implements Operator {
  private static final class Latest {
    Item item;
    @Nullable Object value;

    Latest(Item item, @Nullable Object value) {
      this.item = item;
      this.value = value;
    }
  }

  private final Operator next;
  private final Map<Bytes, Latest> held = new LinkedHashMap<>();

  public LatestPerKey(Wiring wiring) {
    this.next = wiring.next();
  }

  @Override
  public void accept(Item item, @Nullable Object value) {
    byte[] key = item.sourceKey();
    if (key == null) {
      next.accept(item, value);
      return;
    }
    Latest earlier = held.putIfAbsent(Bytes.wrap(key), new Latest(item, value));
    if (earlier != null) {
      earlier.item = item;
      earlier.value = value;
    }
  }

  @Override
  public void beforeCut() {
    for (Latest latest : held.values()) {
      next.accept(latest.item, latest.value);
    }
    held.clear();
  }

  @Override
  public void discard() {
    held.clear();
  }
}
