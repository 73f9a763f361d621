package dev.semel.internal.json.direct;

import com.fasterxml.jackson.annotation.JsonPropertyOrder;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyName;
import com.fasterxml.jackson.databind.deser.BeanDeserializer;
import com.fasterxml.jackson.databind.deser.CreatorProperty;
import com.fasterxml.jackson.databind.deser.DefaultDeserializationContext;
import com.fasterxml.jackson.databind.deser.SettableBeanProperty;
import com.fasterxml.jackson.databind.deser.ValueInstantiator;
import com.fasterxml.jackson.databind.deser.impl.FieldProperty;
import com.fasterxml.jackson.databind.deser.impl.MethodProperty;
import com.fasterxml.jackson.databind.introspect.AnnotatedConstructor;
import com.fasterxml.jackson.databind.ser.BeanPropertyWriter;
import com.fasterxml.jackson.databind.ser.BeanSerializer;
import com.fasterxml.jackson.databind.util.ClassUtil;
import dev.semel.internal.json.jackson.StrictMapper;
import dev.semel.internal.json.jackson.Subtypes;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the codec of a type. The properties of a class, their names and their order come from the
 * serializer and the deserializer that Jackson builds for it.
 */
final class CodecFactory {
  /** Without Semel's additions, which wrap what Jackson builds. */
  private static final ObjectMapper BARE = StrictMapper.INSTANCE.copy();

  /** A generic type can expand without end. */
  private static final int MAX_TYPES = 200;

  /** ASCII that needs no escape. */
  private static final Pattern PLAIN_NAME = Pattern.compile("[ -~&&[^\"\\\\]]{1,200}");

  private final boolean stored;
  private final Predicate<JavaType> hasUnseenFields;
  private final Map<JavaType, Cycle> begun = new HashMap<>();

  /** Some part of the type is for Jackson alone. */
  private static final class Unsuitable extends Exception {
    private static final long serialVersionUID = 1L;
  }

  /** Stands for a type within itself. */
  private static final class Cycle implements Codec {
    private @Nullable Codec target;

    @Override
    public @Nullable Object read(Scanner in) throws Throwable {
      return Objects.requireNonNull(target).read(in);
    }

    @Override
    public boolean write(Object value, Output out) throws Throwable {
      return Objects.requireNonNull(target).write(value, out);
    }
  }

  private CodecFactory(boolean stored, Predicate<JavaType> hasUnseenFields) {
    this.stored = stored;
    this.hasUnseenFields = hasUnseenFields;
  }

  /** See {@link DirectJson#of}. */
  static @Nullable Codec codecOf(
      JavaType type, boolean stored, Predicate<JavaType> hasUnseenFields) {
    try {
      return new CodecFactory(stored, hasUnseenFields).of(type);
    } catch (Unsuitable | RuntimeException e) {
      return null; // Jackson may have a way, and otherwise says why not.
    }
  }

  private Codec of(JavaType type) throws Unsuitable {
    Class<?> raw = type.getRawClass();
    Codec leaf = Scalar.of(raw) != null ? Scalar.of(raw) : IsoTime.of(raw);
    if (leaf != null) {
      return leaf;
    }
    if (type.isContainerType() || type.isReferenceType()) {
      return ofContainer(type);
    }
    Cycle cycle = begun.get(type);
    if (cycle != null) {
      return Objects.requireNonNullElse(cycle.target, cycle);
    }
    require(begun.size() < MAX_TYPES);
    cycle = new Cycle();
    begun.put(type, cycle);
    try {
      Codec own = raw.isEnum() ? ofEnum(raw) : raw.isInterface() ? ofSealed(raw) : ofClass(type);
      cycle.target = own;
      return own;
    } catch (JsonProcessingException | IllegalAccessException e) {
      throw new Unsuitable();
    }
  }

  private Codec ofContainer(JavaType type) throws Unsuitable {
    Class<?> raw = type.getRawClass();
    JavaType inner = type.getContentType();
    Codec content = of(inner);
    if (raw == Optional.class) {
      require(!inner.isReferenceType());
      return new OptionalCodec(content);
    }
    if (raw == List.class || raw == ArrayList.class) {
      return ArrayCodec.ofList(content);
    }
    if (raw == Set.class || raw == HashSet.class) {
      return ArrayCodec.ofSet(content, stored);
    }
    if (raw.isArray()) {
      return present(ArrayCodec.ofArray(inner.getRawClass(), content));
    }
    require(raw == Map.class || raw == HashMap.class || raw == LinkedHashMap.class);
    require(type.getKeyType().hasRawClass(String.class));
    return new MapCodec(content, raw == HashMap.class ? HashMap::new : LinkedHashMap::new, stored);
  }

  private static Codec ofEnum(Class<?> type) throws Unsuitable, JsonProcessingException {
    require(Annotations.arePlain(type));
    return present(EnumCodec.of(type, BARE));
  }

  /** A value of any member that is no record is declined. */
  private Codec ofSealed(Class<?> type)
      throws Unsuitable, JsonProcessingException, IllegalAccessException {
    require(type.isSealed() && !ClassUtil.isJDKClass(type) && type.getTypeParameters().length == 0);
    require(Annotations.onlyRename(type));
    Map<String, ObjectCodec> byName = new HashMap<>();
    Map<Class<?>, SealedCodec.Member> byClass = new HashMap<>();
    for (Map.Entry<String, Class<?>> member : Subtypes.membersOf(type).entrySet()) {
      if (member.getValue().isRecord()) {
        ObjectCodec codec = ofClass(BARE.constructType(member.getValue()));
        byName.put(member.getKey(), codec);
        byClass.put(member.getValue(), new SealedCodec.Member(member.getKey(), codec));
      }
    }
    return new SealedCodec(byName, byClass);
  }

  private ObjectCodec ofClass(JavaType type)
      throws Unsuitable, JsonProcessingException, IllegalAccessException {
    Class<?> raw = type.getRawClass();
    require(!ClassUtil.isJDKClass(raw) && !ClassUtil.isNonStaticInnerClass(raw));
    require(Annotations.arePlain(raw) && !hasUnseenFields.test(type));
    JsonSerializer<?> serializer = BARE.getSerializerProviderInstance().findValueSerializer(type);
    JsonDeserializer<?> deserializer =
        ((DefaultDeserializationContext) BARE.getDeserializationContext())
            .createDummyInstance(BARE.getDeserializationConfig())
            .findRootValueDeserializer(type);
    require(
        serializer.getClass() == BeanSerializer.class
            && deserializer.getClass() == BeanDeserializer.class);

    List<BeanPropertyWriter> written = new ArrayList<>();
    serializer
        .properties()
        .forEachRemaining(property -> written.add((BeanPropertyWriter) property));
    List<FieldWriter.Property> members = new ArrayList<>();
    for (BeanPropertyWriter property : written) {
      require(property.getAnnotation(JsonPropertyOrder.class) == null); // There it sorts a map.
      members.add(
          FieldWriter.Property.of(property, ofMember(property.getName(), property.getType())));
    }
    return new ObjectCodec(
        raw,
        readerOf((BeanDeserializer) deserializer),
        new FieldWriter(members),
        isFlat(raw, written, members));
  }

  private Codec ofMember(String name, JavaType type) throws Unsuitable {
    require(
        PLAIN_NAME.matcher(name).matches()
            && !name.equals(Subtypes.MEMBER)
            && !name.equals(Subtypes.SUBCLASS));
    return of(type);
  }

  private FieldReader readerOf(BeanDeserializer bean) throws Unsuitable, IllegalAccessException {
    ValueInstantiator maker = bean.getValueInstantiator();
    require(!maker.canCreateUsingDelegate() && !maker.canCreateUsingArrayDelegate());
    boolean byArguments = maker.canCreateFromObjectWith();
    if (!((byArguments ? maker.getWithArgsCreator() : maker.getDefaultCreator())
        instanceof AnnotatedConstructor creator)) {
      throw new Unsuitable();
    }
    List<SettableBeanProperty> all = new ArrayList<>();
    bean.properties().forEachRemaining(all::add);
    if (byArguments) {
      require(
          all.size() == creator.getParameterCount()
              && all.stream().allMatch(CreatorProperty.class::isInstance));
      all.sort(Comparator.comparingInt(SettableBeanProperty::getCreatorIndex));
    } else {
      require(
          all.stream()
              .allMatch(one -> one instanceof MethodProperty || one instanceof FieldProperty));
    }
    require(all.size() <= FieldReader.MAX_PROPERTIES);

    List<FieldReader.Property> properties = new ArrayList<>();
    Set<String> taken = new HashSet<>();
    for (SettableBeanProperty property : all) {
      List<String> names =
          Stream.concat(
                  Stream.of(property.getName()),
                  property.findAliases(BARE.getDeserializationConfig()).stream()
                      .map(PropertyName::getSimpleName))
              .distinct()
              .toList();
      require(!property.isIgnorable() && names.stream().allMatch(taken::add));
      properties.add(
          new FieldReader.Property(
              property, names, ofMember(property.getName(), property.getType())));
    }
    return new FieldReader(creator.getAnnotated(), properties);
  }

  private static boolean isFlat(
      Class<?> type, List<BeanPropertyWriter> written, List<FieldWriter.Property> members) {
    return type.isRecord()
        && type.getDeclaredConstructors().length == 1
        && Annotations.allOn(type).findAny().isEmpty()
        && written.stream()
            .map(property -> property.getMember().getName())
            .toList()
            .equals(Stream.of(type.getRecordComponents()).map(RecordComponent::getName).toList())
        && members.stream()
            .map(FieldWriter.Property::codec)
            .allMatch(
                codec ->
                    codec instanceof Scalar
                        || codec instanceof IsoTime
                        || codec instanceof EnumCodec);
  }

  private static void require(boolean condition) throws Unsuitable {
    if (!condition) {
      throw new Unsuitable();
    }
  }

  private static Codec present(@Nullable Codec codec) throws Unsuitable {
    if (codec == null) {
      throw new Unsuitable();
    }
    return codec;
  }
}
