package dev.semel.internal.json;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.DeserializationConfig;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.PropertyName;
import com.fasterxml.jackson.databind.SerializationConfig;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.cfg.MapperConfig;
import com.fasterxml.jackson.databind.deser.BeanDeserializerBuilder;
import com.fasterxml.jackson.databind.deser.BeanDeserializerModifier;
import com.fasterxml.jackson.databind.deser.impl.FieldProperty;
import com.fasterxml.jackson.databind.introspect.AnnotatedField;
import com.fasterxml.jackson.databind.introspect.BeanPropertyDefinition;
import com.fasterxml.jackson.databind.ser.BeanPropertyWriter;
import com.fasterxml.jackson.databind.ser.BeanSerializerFactory;
import com.fasterxml.jackson.databind.ser.BeanSerializerModifier;
import com.fasterxml.jackson.databind.ser.std.NullSerializer;
import com.fasterxml.jackson.databind.util.ClassUtil;
import com.fasterxml.jackson.databind.util.NameTransformer;
import com.fasterxml.jackson.databind.util.SimpleBeanPropertyDefinition;
import dev.semel.internal.json.jackson.Purpose;
import java.io.IOException;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Writes the {@linkplain Fields#unseen fields that Jackson does not see}, after those that it does.
 *
 * <p>Such a field may be data, but may as well be a cached hash, a logger, or what a getter of
 * another name returns, and those do not belong in the JSON. Only the object can tell. So it is
 * copied through its JSON without them, and the fields that the copy lacks are written.
 */
final class PrivateFields extends BeanPropertyWriter {
  private static final long serialVersionUID = 1L;

  private final transient Mapping mapping;
  private final JavaType owner;
  private final transient List<BeanPropertyWriter> writers;

  /** The class has nothing but these fields, and they are plainly data. */
  private final boolean always;

  private final boolean mayBeBehindGetters;

  /** Made on first use, when the class has its serializer. Threads may race to do so. */
  private transient @Nullable Copier copier;

  private record Copier(ObjectWriter writer, ObjectReader reader) {}

  private PrivateFields(Mapping mapping, JavaType owner, List<BeanPropertyWriter> writers) {
    super(writers.get(0));
    Fields fields = mapping.fieldsOf(owner);
    this.mapping = mapping;
    this.owner = owner;
    this.writers = writers;
    this.always =
        fields.properties().isEmpty()
            && writers.stream()
                .map(BeanPropertyWriter::getType)
                .allMatch(type -> type.isFinal() || type.isContainerType() || isNumber(type));
    this.mayBeBehindGetters = fields.mayBeBehindGetters();
  }

  private static boolean isNumber(JavaType type) {
    return type.isTypeOrSubTypeOf(Number.class);
  }

  @Override
  public void serializeAsField(Object bean, JsonGenerator json, SerializerProvider provider)
      throws Exception {
    if (Purpose.BARE.holdsIn(provider) || (!always && Purpose.PROBING.holdsIn(provider))) {
      return;
    }
    for (BeanPropertyWriter writer : always ? writers : lostFrom(bean)) {
      writer.serializeAsField(bean, json, provider);
    }
  }

  private List<BeanPropertyWriter> lostFrom(Object bean) throws IOException {
    Copier through = copier;
    if (through == null) {
      through =
          new Copier(
              Purpose.PROBING.of(mapping.mapper.writerFor(owner)), mapping.mapper.readerFor(owner));
      copier = through;
    }
    byte[] json = through.writer.writeValueAsBytes(bean);
    Object copy;
    try {
      copy = Parsing.read(through.reader, json);
    } catch (JsonMappingException e) {
      copy = null; // A class that is only ever written needs no way back.
    }
    if (copy == null || copy.getClass() != bean.getClass()) {
      return mayBeBehindGetters ? List.of() : writers;
    }
    List<BeanPropertyWriter> lost = differing(writers, bean, copy);
    if (!lost.isEmpty()) {
      try {
        through.writer.writeValueAsBytes(copy); // Its getters may fill what they cache.
      } catch (JsonMappingException e) {
        return lost; // They need what it lacks.
      }
    }
    return differing(lost, bean, copy);
  }

  private List<BeanPropertyWriter> differing(
      List<BeanPropertyWriter> candidates, Object bean, Object copy) {
    return candidates.stream()
        .filter(
            writer ->
                Difference.inField(mapping, (Field) writer.getMember().getMember(), bean, copy)
                    != null)
        .toList();
  }

  @Override
  public BeanPropertyWriter rename(NameTransformer names) {
    return new PrivateFields(
        mapping, owner, writers.stream().map(writer -> writer.rename(names)).toList());
  }

  private static List<Map.Entry<String, AnnotatedField>> unseenIn(
      BeanDescription bean, Mapping mapping) {
    return ClassUtil.isJDKClass(bean.getBeanClass())
            || bean.getType().isEnumType()
            || bean.findExpectedFormat().getShape() == JsonFormat.Shape.ARRAY
        ? List.of()
        : mapping.fieldsOf(bean.getType()).unseen();
  }

  private static BeanPropertyDefinition definitionOf(
      Map.Entry<String, AnnotatedField> field, MapperConfig<?> config) {
    field.getValue().fixAccess(true);
    return SimpleBeanPropertyDefinition.construct(
        config, field.getValue(), PropertyName.construct(field.getKey()));
  }

  static final class Writers extends BeanSerializerModifier {
    private static final long serialVersionUID = 1L;
    private final transient Mapping mapping;

    Writers(Mapping mapping) {
      this.mapping = mapping;
    }

    @Override
    public List<BeanPropertyWriter> orderProperties(
        SerializationConfig config, BeanDescription bean, List<BeanPropertyWriter> seen) {
      List<BeanPropertyWriter> writers = new ArrayList<>();
      for (Map.Entry<String, AnnotatedField> field : unseenIn(bean, mapping)) {
        JavaType type = field.getValue().getType();
        BeanPropertyWriter writer =
            new BeanPropertyWriter(
                definitionOf(field, config),
                field.getValue(),
                bean.getClassAnnotations(),
                type,
                null,
                BeanSerializerFactory.instance.createTypeSerializer(config, type),
                null,
                false,
                null,
                null);
        writer.assignNullSerializer(NullSerializer.instance);
        if (type.hasGenericTypes()) {
          writer.setNonTrivialBaseType(type);
        }
        writer.fixAccess(config);
        writers.add(writer);
      }
      List<BeanPropertyWriter> all = new ArrayList<>(seen);
      if (!writers.isEmpty()) {
        all.add(new PrivateFields(mapping, bean.getType(), writers));
      }
      return all;
    }
  }

  static final class Readers extends BeanDeserializerModifier {
    private static final long serialVersionUID = 1L;
    private final transient Mapping mapping;

    Readers(Mapping mapping) {
      this.mapping = mapping;
    }

    @Override
    public BeanDeserializerBuilder updateBuilder(
        DeserializationConfig config, BeanDescription bean, BeanDeserializerBuilder builder) {
      for (Map.Entry<String, AnnotatedField> field : unseenIn(bean, mapping)) {
        JavaType type = field.getValue().getType();
        if (!builder.hasProperty(PropertyName.construct(field.getKey()))) {
          builder.addOrReplaceProperty(
              new FieldProperty(
                      definitionOf(field, config),
                      type,
                      null,
                      bean.getClassAnnotations(),
                      field.getValue())
                  .withValueDeserializer(new OnDemand(type)),
              false);
        }
      }
      return builder;
    }
  }

  /** The type of a field that is never written may have no deserializer. */
  private static final class OnDemand extends JsonDeserializer<Object> {
    private final JavaType type;
    private volatile @Nullable JsonDeserializer<Object> found;

    OnDemand(JavaType type) {
      this.type = type;
    }

    private JsonDeserializer<Object> find(DeserializationContext context)
        throws JsonMappingException {
      JsonDeserializer<Object> reader = found;
      if (reader == null) {
        reader = context.findRootValueDeserializer(type);
        found = reader;
      }
      return reader;
    }

    @Override
    public Object deserialize(JsonParser parser, DeserializationContext context)
        throws IOException {
      return find(context).deserialize(parser, context);
    }

    @Override
    public Object getNullValue(DeserializationContext context) throws JsonMappingException {
      return find(context).getNullValue(context);
    }
  }
}
