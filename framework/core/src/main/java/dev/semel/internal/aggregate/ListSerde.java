package dev.semel.internal.aggregate;

import dev.semel.internal.json.JsonSerde;
import dev.semel.internal.model.PackedBytes;
import dev.semel.internal.state.Format;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serializer;

/**
 * Stores a collection as its elements, each behind its length. The headers that an element's serde
 * adds, such as a schema's id, are named after its place. In version 1 all elements shared theirs.
 */
@SuppressWarnings("unchecked") // Each element has the type of the serde for its place.
final class ListSerde
    implements Serde<Collection<Object>>,
        Serializer<Collection<Object>>,
        Deserializer<Collection<Object>>,
        Format.Composite {
  private static final String PLACE = "semel.place.";

  private record PairTopics(String whole, String first, String second) {}

  private final IntFunction<Serde<?>> serdes;
  private final Supplier<Collection<Object>> empty;
  private final boolean mixed;

  /** Immutable, so threads may race to replace it. */
  private PairTopics pairTopics = new PairTopics("", "-0", "-1");

  /**
   * Makes a serde.
   *
   * @param serdes gives the serde for an element's place
   * @param mixed whether it is a pair, whose two differ. Each place is then told a topic of its
   *     own, so that a registry does not take two schemas for versions of one
   */
  ListSerde(IntFunction<Serde<?>> serdes, Supplier<Collection<Object>> empty, boolean mixed) {
    this.serdes = place -> JsonSerde.forStorage(serdes.apply(place));
    this.empty = empty;
    this.mixed = mixed;
  }

  @Override
  public byte[] serialize(String topic, Collection<Object> elements) {
    return serialize(topic, new RecordHeaders(), elements);
  }

  @Override
  public byte[] serialize(String topic, Headers headers, Collection<Object> elements) {
    List<byte[]> parts = new ArrayList<>(elements.size());
    int size = 0;
    RecordHeaders own = new RecordHeaders();
    for (Object element : elements) {
      int place = parts.size();
      byte[] part =
          ((Serde<Object>) serdes.apply(place))
              .serializer()
              .serialize(topicOf(topic, place), own, element);
      if (own.iterator().hasNext()) {
        own.forEach(header -> headers.add(PLACE + place + "." + header.key(), header.value()));
        own = new RecordHeaders();
      }
      parts.add(part);
      size += PackedBytes.size(part);
    }
    ByteBuffer bytes = ByteBuffer.allocate(size);
    parts.forEach(part -> PackedBytes.put(bytes, part));
    return bytes.array();
  }

  @Override
  public Collection<Object> deserialize(String topic, byte[] data) {
    return deserialize(topic, new RecordHeaders(), data);
  }

  @Override
  public Collection<Object> deserialize(String topic, Headers headers, byte[] data) {
    Collection<Object> elements = empty.get();
    ByteBuffer bytes = ByteBuffer.wrap(data);
    Map<Integer, Headers> byPlace = byPlace(headers);
    for (int place = 0; bytes.hasRemaining(); place++) {
      Headers own = byPlace.isEmpty() ? headers : byPlace.getOrDefault(place, new RecordHeaders());
      elements.add(
          serdes
              .apply(place)
              .deserializer()
              .deserialize(topicOf(topic, place), own, PackedBytes.getBytes(bytes)));
    }
    return elements;
  }

  private static Map<Integer, Headers> byPlace(Headers headers) {
    Map<Integer, Headers> byPlace = new HashMap<>();
    for (Header header : headers) {
      if (header.key().startsWith(PLACE)) {
        String[] placeAndKey = header.key().substring(PLACE.length()).split("\\.", 2);
        byPlace
            .computeIfAbsent(Integer.valueOf(placeAndKey[0]), unused -> new RecordHeaders())
            .add(placeAndKey[1], header.value());
      }
    }
    return byPlace;
  }

  boolean isPair() {
    return mixed;
  }

  boolean makesSets() {
    return empty.get() instanceof Set;
  }

  @Override
  public List<Serde<?>> parts() {
    return mixed ? List.of(serdes.apply(0), serdes.apply(1)) : List.of(serdes.apply(0));
  }

  private String topicOf(String topic, int place) {
    if (!mixed) {
      return topic;
    }
    PairTopics known = pairTopics;
    if (!known.whole.equals(topic)) {
      known = new PairTopics(topic, topic + "-0", topic + "-1");
      pairTopics = known;
    }
    return place == 0 ? known.first : known.second;
  }

  @Override
  public Serializer<Collection<Object>> serializer() {
    return this;
  }

  @Override
  public Deserializer<Collection<Object>> deserializer() {
    return this;
  }

  @Override
  public void configure(Map<String, ?> settings, boolean isKey) {}

  @Override
  public void close() {}
}
