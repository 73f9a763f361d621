package dev.semel.internal.aggregate;

import dev.semel.internal.model.PackedBytes;
import dev.semel.internal.state.Format;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.LongUnaryOperator;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serializer;

/**
 * Stores a {@link Bag}. One that holds all its elements is just their list. Any other begins with a
 * length that no element has, its run, its pages, how many elements those have, and a byte. That is
 * 0 if the list does not begin with its bar, 1 if it does, and 2 if the bar's rank is above 1 and
 * follows.
 */
final class BagSerde
    implements Serde<Object>, Serializer<Object>, Deserializer<Object>, Format.Composite {
  private static final int IN_PARTS = -2;
  private static final int HEADER_BYTES = 2 * Integer.BYTES + 2 * Long.BYTES + 1;
  private static final byte NO_BAR = 0;
  private static final byte BAR = 1;
  private static final byte RANKED_BAR = 2;

  private final ListSerde elements;

  BagSerde(ListSerde elements) {
    this.elements = elements;
  }

  @Override
  public byte[] serialize(String topic, Object bag) {
    return serialize(topic, new RecordHeaders(), bag);
  }

  @Override
  @SuppressWarnings("unchecked") // An author's migration gives a collection of the elements.
  public byte[] serialize(String topic, Headers headers, Object accumulator) {
    Bag bag = accumulator instanceof Bag one ? one : new Bag((Collection<Object>) accumulator);
    if (bag.elsewhere == 0) {
      return elements.serialize(topic, headers, bag.own);
    }
    List<Object> listed = new ArrayList<>(bag.own);
    if (bag.bar != null) {
      listed.add(0, bag.bar);
    }
    byte[] list = elements.serialize(topic, headers, listed);
    byte bar = bag.bar == null ? NO_BAR : bag.barRank == 1 ? BAR : RANKED_BAR;
    ByteBuffer bytes =
        ByteBuffer.allocate(HEADER_BYTES + (bar == RANKED_BAR ? Integer.BYTES : 0) + list.length)
            .putInt(IN_PARTS)
            .putLong(bag.run)
            .putInt(bag.pages)
            .putLong(bag.elsewhere)
            .put(bar);
    if (bar == RANKED_BAR) {
      bytes.putInt(bag.barRank);
    }
    return bytes.put(list).array();
  }

  @Override
  public Object deserialize(String topic, byte[] data) {
    return deserialize(topic, new RecordHeaders(), data);
  }

  @Override
  public Object deserialize(String topic, Headers headers, byte[] data) {
    ByteBuffer bytes = ByteBuffer.wrap(data);
    if (data.length == 0 || bytes.getInt() != IN_PARTS) {
      return new Bag(elements.deserialize(topic, headers, data));
    }
    long run = bytes.getLong();
    int pages = bytes.getInt();
    long elsewhere = bytes.getLong();
    byte bar = bytes.get();
    int barRank = bar == RANKED_BAR ? bytes.getInt() : 1;
    Bag bag = new Bag(elements.deserialize(topic, headers, PackedBytes.rest(bytes)));
    bag.run = run;
    bag.pages = pages;
    bag.elsewhere = elsewhere;
    bag.bar = bar == NO_BAR ? null : bag.list().remove(0);
    bag.barRank = barRank;
    return bag;
  }

  boolean ofIds() {
    return elements.makesSets();
  }

  /** Changes the run of an encoded bag in place, if it has one. */
  static void renumber(ByteBuffer bag, LongUnaryOperator runs) {
    if (bag.hasRemaining() && bag.getInt(0) == IN_PARTS) {
      Pages.renumber(bag, Integer.BYTES, runs);
    }
  }

  @Override
  public List<Serde<?>> parts() {
    return elements.parts();
  }

  @Override
  public Serializer<Object> serializer() {
    return this;
  }

  @Override
  public Deserializer<Object> deserializer() {
    return this;
  }

  @Override
  public void configure(Map<String, ?> settings, boolean isKey) {}

  @Override
  public void close() {}
}
