package dev.semel.internal.json;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.PropertyName;
import com.fasterxml.jackson.databind.SerializationConfig;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.deser.BeanDeserializer;
import com.fasterxml.jackson.databind.ser.BeanPropertyWriter;
import com.fasterxml.jackson.databind.ser.BeanSerializerModifier;
import dev.semel.internal.json.jackson.Interceptor;
import dev.semel.internal.json.jackson.Subtypes;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Leaves out of a stored subclass the properties that nothing reads, such as a {@code getTotal()}.
 * {@link LostFields} could not tell them from a renamed field whose old getter has stayed.
 */
final class ComputedProperties extends BeanSerializerModifier {
  private static final long serialVersionUID = 1L;
  private final transient Mapping mapping;

  ComputedProperties(Mapping mapping) {
    this.mapping = mapping;
  }

  @Override
  public List<BeanPropertyWriter> changeProperties(
      SerializationConfig config, BeanDescription bean, List<BeanPropertyWriter> all) {
    // With @JsonTypeInfo, such a property may be what names the type.
    boolean typedByAuthor =
        config.getAnnotationIntrospector().findPolymorphicTypeInfo(config, bean.getClassInfo())
            != null;
    BeanDeserializer reader = typedByAuthor ? null : readerOf(bean);
    if (reader == null) {
      return all;
    }
    List<BeanPropertyWriter> writers = new ArrayList<>();
    for (BeanPropertyWriter writer : all) {
      boolean computed =
          writer.getClass() == BeanPropertyWriter.class
              && reader.findProperty(writer.getName()) == null;
      writers.add(computed ? new Computed(writer, writer.getFullName()) : writer);
    }
    return writers;
  }

  /** Returns null unless the class is read property by property. */
  private @Nullable BeanDeserializer readerOf(BeanDescription bean) {
    try {
      JsonDeserializer<?> reader =
          mapping.reading().findNonContextualValueDeserializer(bean.getType());
      while (reader instanceof Interceptor) {
        reader = reader.getDelegatee();
      }
      return reader instanceof BeanDeserializer plain
              && !plain.getValueInstantiator().canCreateUsingDelegate()
          ? plain
          : null;
    } catch (JsonMappingException e) {
      return null; // Storing a value of it will say why it cannot be read.
    }
  }

  private static final class Computed extends BeanPropertyWriter {
    private static final long serialVersionUID = 1L;

    Computed(BeanPropertyWriter standard, PropertyName name) {
      super(standard, name);
    }

    @Override
    protected BeanPropertyWriter _new(PropertyName name) {
      return new Computed(this, name);
    }

    @Override
    public void serializeAsField(Object bean, JsonGenerator json, SerializerProvider provider)
        throws Exception {
      if (!Subtypes.isInSubclass(provider)) {
        super.serializeAsField(bean, json, provider);
      }
    }
  }
}
