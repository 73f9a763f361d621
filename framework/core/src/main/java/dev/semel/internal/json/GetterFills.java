package dev.semel.internal.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.DeserializationConfig;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.deser.BeanDeserializer;
import com.fasterxml.jackson.databind.deser.BeanDeserializerBuilder;
import com.fasterxml.jackson.databind.deser.BeanDeserializerModifier;
import com.fasterxml.jackson.databind.deser.SettableBeanProperty;
import com.fasterxml.jackson.databind.deser.impl.SetterlessProperty;
import dev.semel.internal.json.jackson.Interceptor;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Fills each {@link GetterProperty} of an object after all its other properties. Only then does the
 * getter show what they have put in.
 */
final class GetterFills implements Interceptor.Around {
  interface Fill {
    void run() throws IOException;
  }

  /** What waits for the end of the innermost object that has such properties. */
  private record Pending(Class<?> owner, List<Fill> fills) {}

  private GetterFills() {}

  static void whenRead(Object bean, DeserializationContext context, Fill fill) throws IOException {
    if (context.getAttribute(Pending.class) instanceof Pending pending
        && pending.owner.isInstance(bean)) {
      pending.fills.add(fill);
    } else {
      fill.run(); // It is a builder, or an object that is being merged into.
    }
  }

  /** Returns a deserializer without this addition. */
  static JsonDeserializer<?> beneath(JsonDeserializer<?> reader) {
    return reader instanceof Interceptor outer && outer.around instanceof GetterFills
        ? outer.getDelegatee()
        : reader;
  }

  @Override
  public @Nullable Object read(
      JsonDeserializer<?> inner, JsonParser parser, DeserializationContext context)
      throws IOException {
    Object outer = context.getAttribute(Pending.class);
    Pending pending = new Pending(inner.handledType(), new ArrayList<>());
    context.setAttribute(Pending.class, pending);
    try {
      Object bean = inner.deserialize(parser, context);
      for (Fill fill : pending.fills) {
        fill.run();
      }
      return bean;
    } finally {
      context.setAttribute(Pending.class, outer);
    }
  }

  /** Leaves alone a property whose author has asked for merging. */
  static final class Installer extends BeanDeserializerModifier {
    private static final long serialVersionUID = 1L;
    private final transient Mapping mapping;

    Installer(Mapping mapping) {
      this.mapping = mapping;
    }

    @Override
    public BeanDeserializerBuilder updateBuilder(
        DeserializationConfig config, BeanDescription bean, BeanDeserializerBuilder builder) {
      for (SettableBeanProperty property : listOf(builder.getProperties())) {
        if (property instanceof SetterlessProperty
            && property.getMetadata().getMergeInfo() == null) {
          builder.addOrReplaceProperty(new GetterProperty(property, mapping), true);
        }
      }
      return builder;
    }

    @Override
    public JsonDeserializer<?> modifyDeserializer(
        DeserializationConfig config, BeanDescription bean, JsonDeserializer<?> standard) {
      return standard instanceof BeanDeserializer reader
              && listOf(reader.properties()).stream().anyMatch(GetterProperty.class::isInstance)
          ? new Interceptor(standard, new GetterFills())
          : standard;
    }

    private static List<SettableBeanProperty> listOf(Iterator<SettableBeanProperty> properties) {
      List<SettableBeanProperty> all = new ArrayList<>();
      properties.forEachRemaining(all::add);
      return all;
    }
  }
}
