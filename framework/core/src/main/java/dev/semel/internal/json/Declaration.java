package dev.semel.internal.json;

import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import com.fasterxml.jackson.databind.deser.AbstractDeserializer;
import com.fasterxml.jackson.databind.deser.BeanDeserializer;
import com.fasterxml.jackson.databind.introspect.AnnotatedMember;
import com.fasterxml.jackson.databind.introspect.AnnotatedParameter;
import com.fasterxml.jackson.databind.introspect.BeanPropertyDefinition;
import com.fasterxml.jackson.databind.util.ClassUtil;
import dev.semel.internal.json.bytecode.RecordCode;
import dev.semel.internal.json.direct.Annotations;
import dev.semel.internal.json.jackson.CollectionKind;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.Period;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a type shows of whether its values read back: that all do, that a part of them never can, or
 * neither. A proof leaves to {@link CollectionKind} the sets and maps that are out of the ordinary.
 */
final class Declaration {
  /** A generic type can expand without end. */
  private static final int MAX_TYPES = 500;

  private static final Set<Class<?>> EXACT_KEYS =
      Set.of(String.class, Integer.class, Long.class, UUID.class, Instant.class, LocalDate.class);
  private static final Set<Class<?>> EXACT =
      Set.of(
          Boolean.class,
          Character.class,
          Byte.class,
          Short.class,
          Float.class,
          Double.class,
          BigInteger.class,
          BigDecimal.class,
          Duration.class,
          Period.class,
          LocalTime.class,
          LocalDateTime.class,
          OffsetDateTime.class,
          ZonedDateTime.class);
  private static final Set<Class<?>> CONTAINERS =
      Set.of(
          Optional.class,
          List.class,
          ArrayList.class,
          Set.class,
          HashSet.class,
          LinkedHashSet.class,
          SortedSet.class,
          NavigableSet.class,
          TreeSet.class,
          Map.class,
          HashMap.class,
          LinkedHashMap.class,
          SortedMap.class,
          NavigableMap.class,
          TreeMap.class);

  private final Mapping mapping;
  private final Set<JavaType> seen = new HashSet<>();
  private boolean proven;
  private boolean runsAuthorsCode;
  private @Nullable String fault;

  Declaration(JavaType type, Mapping mapping) {
    this.mapping = mapping;
    this.proven = mapping.isStandard();
    visit(type, "it");
  }

  boolean provesRoundTrip() {
    return showsOnlyData() && !runsAuthorsCode;
  }

  /** Returns whether it would prove that, but for accessors and constructors. */
  boolean showsOnlyData() {
    return proven && fault == null;
  }

  /** Returns why some part can never be read, and the remedy, or null. */
  @Nullable String fault() {
    return fault;
  }

  private void visit(JavaType type, String place) {
    Class<?> raw = type.getRawClass();
    if (fault != null
        || type.isPrimitive()
        || EXACT.contains(raw)
        || EXACT_KEYS.contains(raw)
        || type.isTypeOrSubTypeOf(JsonNode.class)
        || !seen.add(type)) {
      return;
    }
    if (seen.size() > MAX_TYPES) {
      proven = false;
    } else if (type.isEnumType()) {
      proven &= Annotations.onlyRename(raw);
    } else if (type.isContainerType() || type.isReferenceType()) {
      visitContainer(type, place);
    } else {
      visitObject(type, place);
    }
  }

  private void visitContainer(JavaType type, String place) {
    proven &= type.isArrayType() || CONTAINERS.contains(type.getRawClass());
    JavaType content = type.getContentType();
    // An empty one inside is written as null, as is an empty one outside.
    proven &= !(type.isReferenceType() && content.isReferenceType());
    if (!type.isArrayType() && !ClassUtil.isJDKClass(type.getRawClass())) {
      return;
    }
    if (type.isMapLikeType()) {
      Class<?> key = type.getKeyType().getRawClass();
      proven &= EXACT_KEYS.contains(key) || (key.isEnum() && Annotations.onlyRename(key));
      try {
        mapping.reading().findKeyDeserializer(type.getKeyType(), null);
      } catch (JsonMappingException e) {
        fault =
            "%s is a map with keys of the type %s, which a JSON name cannot hold. Key it by a string or a number, or use State.map"
                .formatted(place, key.getSimpleName());
      }
    }
    visit(content, place);
  }

  private void visitObject(JavaType type, String place) {
    Class<?> raw = type.getRawClass();
    JsonDeserializer<?> reader;
    try {
      reader = mapping.reading().findRootValueDeserializer(type);
    } catch (JsonMappingException e) {
      visitProperties(type); // One of them may have a better reason.
      if (fault == null) {
        fault =
            "%s has the type %s, which cannot be read: %s"
                .formatted(place, raw.getSimpleName(), e.getOriginalMessage());
      }
      return;
    }
    boolean named = SubtypeReader.reads(reader, type);
    JsonDeserializer<?> own = GetterFills.beneath(named ? reader.getDelegatee() : reader);
    if (own instanceof BeanDeserializer bean && bean.handledType() == raw) {
      if (!bean.getValueInstantiator().canInstantiate()) {
        fault =
            ("%s has the type %s, which cannot be made from JSON. Make it a record, or a static class with a constructor"
                    + " that takes nothing and may be private")
                .formatted(place, raw.getSimpleName());
      }
      proven &= (type.isFinal() || raw.isSealed()) && isItsFields(type);
      runsAuthorsCode |= proven && !passesFieldsAsTheyAre(type);
      visitProperties(type);
    } else {
      proven &= own instanceof AbstractDeserializer && raw.isSealed();
    }
    if (named && raw.isSealed()) {
      for (Class<?> member : raw.getPermittedSubclasses()) {
        visit(mapping.memberOf(type, member), place);
      }
    }
  }

  private void visitProperties(JavaType type) {
    if (ClassUtil.isJDKClass(type.getRawClass())) {
      return;
    }
    for (BeanPropertyDefinition property : propertiesOf(type)) {
      AnnotatedMember member = property.getMutator();
      if (member != null && !member.hasAnnotation(JsonDeserialize.class)) {
        visit(property.getPrimaryType(), placeOf(type, property.getInternalName()));
      }
    }
  }

  private static String placeOf(JavaType owner, String field) {
    return "the field " + owner.getRawClass().getSimpleName() + "." + field;
  }

  private List<BeanPropertyDefinition> propertiesOf(JavaType type) {
    try {
      BeanDescription bean = mapping.mapper.getDeserializationConfig().introspect(type);
      return bean.findProperties();
    } catch (IllegalArgumentException e) {
      return List.of(); // Its annotations conflict, as the search for its deserializer has said.
    }
  }

  /** Returns whether the JSON has each field, and no getter or setter stands between the two. */
  private boolean isItsFields(JavaType type) {
    Class<?> raw = type.getRawClass();
    if (ClassUtil.isJDKClass(raw) || !mapping.writesFields(raw) || !Annotations.onlyRename(raw)) {
      return false;
    }
    List<BeanPropertyDefinition> read = propertiesOf(type);
    if (raw.isRecord()) {
      return read.stream().filter(BeanPropertyDefinition::hasConstructorParameter).count()
              == raw.getRecordComponents().length
          && Stream.of(raw.getMethods()).noneMatch(method -> isFurtherGetter(raw, method));
    }
    Fields fields = mapping.fieldsOf(type);
    return raw.getSuperclass() == Object.class
        && fields.unseen().isEmpty()
        && fields.properties().size() == fields.data().size()
        && Stream.concat(read.stream(), fields.properties().stream())
            .allMatch(
                property -> property.hasField() && !property.hasGetter() && !property.hasSetter());
  }

  /** An annotation can send a value through any method or constructor, or into another field. */
  private boolean passesFieldsAsTheyAre(JavaType type) {
    Class<?> raw = type.getRawClass();
    List<BeanPropertyDefinition> read = propertiesOf(type);
    if (!raw.isRecord()) {
      return read.stream().noneMatch(BeanPropertyDefinition::hasConstructorParameter);
    }
    List<BeanPropertyDefinition> written = mapping.fieldsOf(type).properties();
    return RecordCode.keepsComponents(raw)
        && written.size() == raw.getRecordComponents().length
        && written.stream()
            .allMatch(out -> read.stream().anyMatch(in -> carryOneComponent(raw, out, in)));
  }

  private static boolean carryOneComponent(
      Class<?> record, BeanPropertyDefinition written, BeanPropertyDefinition read) {
    AnnotatedParameter parameter = read.getConstructorParameter();
    RecordComponent[] components = record.getRecordComponents();
    return parameter != null
        && written.getName().equals(read.getName())
        && parameter.getMember() instanceof Constructor<?> constructor
        && List.of(constructor.getParameterTypes())
            .equals(Stream.of(components).map(RecordComponent::getType).toList())
        && written.getAccessor().getName().equals(components[parameter.getIndex()].getName());
  }

  /** Jackson may write one in place of a component. */
  private static boolean isFurtherGetter(Class<?> record, Method method) {
    return method.getParameterCount() == 0
        && method.getDeclaringClass() != Object.class
        && !Modifier.isStatic(method.getModifiers())
        && method.getName().matches("(get|is).+")
        && Stream.of(record.getRecordComponents())
            .noneMatch(component -> component.getName().equals(method.getName()));
  }
}
