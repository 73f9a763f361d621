package dev.semel.internal.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.deser.SettableBeanProperty;
import dev.semel.internal.json.jackson.Interceptor;
import dev.semel.internal.json.jackson.Unreadable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A collection or a map that has a getter and no other way in.
 *
 * <p>Jackson adds all that a document has under its name. But the getter may show what another
 * property or the constructor has filled, so this adds only the elements that are missing.
 */
final class GetterProperty extends SettableBeanProperty.Delegating {
  private static final long serialVersionUID = 1L;

  private final transient Mapping mapping;

  GetterProperty(SettableBeanProperty standard, Mapping mapping) {
    super(standard);
    this.mapping = mapping;
  }

  @Override
  protected SettableBeanProperty withDelegate(SettableBeanProperty standard) {
    return new GetterProperty(standard, mapping);
  }

  /** Jackson then keeps its tokens until a constructor with parameters has made the object. */
  @Override
  public boolean isMerging() {
    return true;
  }

  @Override
  public void deserializeAndSet(JsonParser parser, DeserializationContext context, Object bean)
      throws IOException {
    if (!parser.hasToken(JsonToken.VALUE_NULL)) {
      Object given = readApart(parser, context);
      GetterFills.whenRead(bean, context, () -> fill(bean, given, parser));
    }
  }

  @Override
  public Object deserializeSetAndReturn(
      JsonParser parser, DeserializationContext context, Object bean) throws IOException {
    deserializeAndSet(parser, context, bean);
    return bean;
  }

  /** Keeps the document's order, and leaves sorting and equality to the object's own collection. */
  private Object readApart(JsonParser parser, DeserializationContext context) throws IOException {
    JsonDeserializer<Object> reader = getValueDeserializer();
    boolean map = getType().isMapLikeType();
    boolean plain =
        parser.hasToken(map ? JsonToken.START_OBJECT : JsonToken.START_ARRAY)
            && (reader instanceof Interceptor || Interceptor.isJacksons(reader))
            && !hasValueTypeDeserializer()
            && !getType().hasRawClass(EnumSet.class)
            && !getType().hasRawClass(EnumMap.class);
    return plain
        ? reader.deserialize(parser, context, map ? new LinkedHashMap<>() : new ArrayList<>())
        : deserialize(parser, context);
  }

  @SuppressWarnings("unchecked") // The elements were read by the getter's type.
  private void fill(Object bean, @Nullable Object given, JsonParser parser) throws IOException {
    try {
      Object held = getMember().getValue(bean);
      if (held instanceof Map<?, ?> map && given instanceof Map<?, ?> entries) {
        for (Map.Entry<?, ?> entry : missingFrom(map.entrySet(), entries.entrySet())) {
          ((Map<Object, Object>) map).put(entry.getKey(), entry.getValue());
        }
      } else if (held instanceof Collection<?> all && given instanceof Collection<?> elements) {
        for (Object element : missingFrom(all, elements)) {
          ((Collection<Object>) all).add(element);
        }
      } else if (given != null) {
        throw failure(new Unreadable(parser, "has no setter, and its getter returns null"), bean);
      }
    } catch (RuntimeException e) {
      throw failure(e, bean);
    }
  }

  private JsonMappingException failure(Exception cause, Object bean) {
    return JsonMappingException.wrapWithPath(cause, bean, getName());
  }

  /**
   * Each element that is held accounts for one that is given. They are matched by their JSON, since
   * they may have no {@code equals}, or have been read as different types.
   */
  private <E> Collection<E> missingFrom(Collection<?> held, Collection<E> given) {
    if (held.isEmpty()) {
      return given;
    }
    if (Difference.sameElements(mapping, held, given)) {
      return List.of();
    }
    Map<Object, Integer> unmatched = new HashMap<>();
    held.forEach(element -> unmatched.merge(likenessOf(element), 1, Integer::sum));
    List<E> missing = new ArrayList<>();
    for (E element : given) {
      if (unmatched.merge(likenessOf(element), -1, Integer::sum) < 0) {
        missing.add(element);
      }
    }
    return missing;
  }

  private Object likenessOf(@Nullable Object element) {
    try {
      return mapping.mapper.writeValueAsString(element);
    } catch (JsonProcessingException e) {
      return Collections.singleton(element); // Its class is only ever read, so equals decides.
    }
  }
}
