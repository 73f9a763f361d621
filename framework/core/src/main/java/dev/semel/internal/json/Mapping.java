package dev.semel.internal.json;

import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.DeserializationConfig;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.deser.DefaultDeserializationContext;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.ser.impl.UnknownSerializer;
import com.fasterxml.jackson.databind.ser.std.BeanSerializerBase;
import dev.semel.internal.json.jackson.CollectionKind;
import dev.semel.internal.json.jackson.EpochNumbers;
import dev.semel.internal.json.jackson.ExactNumbers;
import dev.semel.internal.json.jackson.MapKeys;
import dev.semel.internal.json.jackson.NumberRanges;
import dev.semel.internal.json.jackson.RecordGetters;
import dev.semel.internal.json.jackson.StoredTrees;
import dev.semel.internal.json.jackson.StrictMapper;
import java.lang.reflect.Field;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** A copy of a mapper with all that Semel adds to it, and what it knows of types. Thread-safe. */
final class Mapping {
  static final Mapping STANDARD = new Mapping(StrictMapper.INSTANCE, false);

  final ObjectMapper mapper;

  /** The mapper as it was given, which is used for nothing but copies. */
  private final ObjectMapper original;

  private final Map<JavaType, Fields> fields = new ConcurrentHashMap<>();
  private final Map<Class<?>, List<Field>> dataFields = new ConcurrentHashMap<>();
  private final Map<Class<?>, Boolean> byFields = new ConcurrentHashMap<>();
  private @Nullable Mapping stored;

  /** Later changes to the author's mapper have no effect. */
  static Mapping of(ObjectMapper authors) {
    return new Mapping(authors.copy(), false);
  }

  private Mapping(ObjectMapper original, boolean forStorage) {
    this.original = original;
    this.mapper =
        original
            .copy()
            .disable(DeserializationFeature.ACCEPT_FLOAT_AS_INT)
            .configure(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES, false);
    if (forStorage) {
      // The limits guard against other producers. What Semel wrote, it must be able to read.
      mapper
          .getFactory()
          .setStreamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNestingDepth(
                      mapper.getFactory().streamWriteConstraints().getMaxNestingDepth())
                  .maxNumberLength(Integer.MAX_VALUE)
                  .maxStringLength(Integer.MAX_VALUE)
                  .maxNameLength(Integer.MAX_VALUE)
                  .build());
      DeserializationConfig reading = mapper.getDeserializationConfig();
      mapper.setConfig(
          reading.with(new LostFields.Annotations(reading.getAnnotationIntrospector())));
    }
    mapper.registerModule(new Additions(this, forStorage));
  }

  private static final class Additions extends SimpleModule {
    private static final long serialVersionUID = 1L;
    private final transient Mapping mapping;
    private final boolean forStorage;

    Additions(Mapping mapping, boolean forStorage) {
      this.mapping = mapping;
      this.forStorage = forStorage;
    }

    @Override
    public void setupModule(SetupContext context) {
      context.addDeserializers(new ExactNumbers.Trees());
      context.addBeanDeserializerModifier(new ExactNumbers());
      context.addBeanSerializerModifier(new PrivateFields.Writers(mapping));
      context.addBeanDeserializerModifier(new PrivateFields.Readers(mapping));
      context.addBeanSerializerModifier(new SubtypeWriter.Installer(mapping));
      context.addBeanDeserializerModifier(new SubtypeReader.Installer());
      // Jackson applies the later one first, so this one is the nearer to its own deserializer.
      context.addBeanDeserializerModifier(new GetterFills.Installer(mapping));
      context.addBeanSerializerModifier(new MapKeys());
      context.addBeanDeserializerModifier(new RecordGetters(forStorage));
      if (forStorage) {
        context.addDeserializationProblemHandler(new LostFields(mapping));
        context.addBeanDeserializerModifier(new LostFields.Installer());
        context.addBeanSerializerModifier(new ComputedProperties(mapping));
        context.addBeanSerializerModifier(new StoredTrees());
        context.addBeanSerializerModifier(new CollectionKind.Writers());
        context.addBeanDeserializerModifier(new CollectionKind.Readers());
      } else {
        context.addBeanDeserializerModifier(new NumberRanges());
        context.addBeanDeserializerModifier(new EpochNumbers());
      }
    }
  }

  /** Returns the mapping for values that only Semel reads again. */
  synchronized Mapping stored() {
    if (stored == null) {
      stored = new Mapping(original, true);
    }
    return stored;
  }

  /** Returns whether no author has configured it, so that a type's declaration tells all. */
  boolean isStandard() {
    return original.equals(StrictMapper.INSTANCE);
  }

  Fields fieldsOf(JavaType type) {
    return fields.computeIfAbsent(type, missing -> Fields.of(missing, mapper));
  }

  List<Field> dataFieldsOf(Class<?> type) {
    return dataFields.computeIfAbsent(type, missing -> fieldsOf(mapper.constructType(type)).data());
  }

  /** Returns a subtype, with the type arguments that follow from it. */
  JavaType memberOf(JavaType base, Class<?> member) {
    try {
      return mapper.getTypeFactory().constructSpecializedType(base, member);
    } catch (IllegalArgumentException e) {
      return mapper.constructType(member); // It fixes other type arguments than these.
    }
  }

  DeserializationContext reading() {
    return ((DefaultDeserializationContext) mapper.getDeserializationContext())
        .createDummyInstance(mapper.getDeserializationConfig());
  }

  /**
   * Returns whether a value that is declared as {@code type} is written with its subtype's name.
   */
  boolean namesSubtypesOf(JavaType type) {
    try {
      return SubtypeReader.reads(reading().findRootValueDeserializer(type), type);
    } catch (JsonMappingException e) {
      return false; // No one can read it, with a name or without.
    }
  }

  /** Jackson would write such a type as its elements, which no one could read as a member. */
  boolean isSealedSequence(JavaType type) {
    return type.getRawClass().isSealed()
        && type.isTypeOrSubTypeOf(Iterable.class)
        && !type.isContainerType()
        && !writesFields(type.getRawClass());
  }

  /** Returns whether a class is written field by field, and not by a serializer of its own. */
  boolean writesFields(Class<?> type) {
    Boolean known = byFields.get(type);
    if (known == null) {
      try {
        known =
            writesFields(mapper.getSerializerProviderInstance().findValueSerializer(type, null));
      } catch (JsonMappingException e) {
        known = false;
      }
      byFields.put(type, known);
    }
    return known;
  }

  static boolean writesFields(JsonSerializer<?> serializer) {
    return serializer instanceof BeanSerializerBase || serializer instanceof UnknownSerializer;
  }
}
