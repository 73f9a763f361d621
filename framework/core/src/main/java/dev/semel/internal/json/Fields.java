package dev.semel.internal.json;

import com.fasterxml.jackson.annotation.JacksonInject;
import com.fasterxml.jackson.annotation.JsonAnyGetter;
import com.fasterxml.jackson.annotation.JsonAnySetter;
import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonBackReference;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonIncludeProperties;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.DeserializationConfig;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategy;
import com.fasterxml.jackson.databind.introspect.AnnotatedField;
import com.fasterxml.jackson.databind.introspect.BeanPropertyDefinition;
import com.fasterxml.jackson.databind.util.ClassUtil;
import java.lang.annotation.Annotation;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The fields of one of the author's classes.
 *
 * @param data those that must read back: all but the transient ones, and those that an annotation
 *     leaves out
 * @param unseen those of them that Jackson would not write, by the names that they get in JSON
 * @param properties what Jackson writes
 */
record Fields(
    List<Field> data,
    List<Map.Entry<String, AnnotatedField>> unseen,
    List<BeanPropertyDefinition> properties) {
  private static final Pattern AFFIX = Pattern.compile("^(m|is)(?=[A-Z])|^_|_$");

  /** With no properties, Jackson writes these as their elements or their text. */
  private static final List<Class<?>> SEQUENCES =
      List.of(Iterable.class, Iterator.class, CharSequence.class);

  /** Jackson has a part for a field with one of these, though it is no property. */
  private static final List<Class<? extends Annotation>> ROLES =
      List.of(JsonAnyGetter.class, JsonAnySetter.class, JsonBackReference.class, JsonValue.class);

  static Fields of(JavaType type, ObjectMapper mapper) {
    DeserializationConfig config = mapper.getDeserializationConfig();
    BeanDescription read = config.introspect(type);
    List<BeanPropertyDefinition> properties =
        mapper.getSerializationConfig().introspect(type).findProperties().stream()
            .filter(BeanPropertyDefinition::couldSerialize)
            .toList();
    Set<String> readable =
        read.findProperties().stream()
            .filter(BeanPropertyDefinition::couldDeserialize)
            .map(BeanPropertyDefinition::getName)
            .collect(Collectors.toSet());
    Set<String> ignored = new HashSet<>(read.getIgnoredPropertyNames());
    JsonIgnoreProperties.Value listed =
        config.getDefaultPropertyIgnorals(type.getRawClass(), read.getClassInfo());
    if (listed != null) {
      ignored.addAll(listed.getIgnored());
    }
    boolean complete =
        type.isRecordType()
            || (properties.isEmpty() && SEQUENCES.stream().anyMatch(type::isTypeOrSubTypeOf))
            || read.getClassInfo().hasAnnotation(JsonAutoDetect.class)
            || read.getClassInfo().hasAnnotation(JsonIncludeProperties.class);

    Set<Field> leftOut = new HashSet<>();
    List<Map.Entry<String, AnnotatedField>> unseen = new ArrayList<>();
    for (AnnotatedField field : read.getClassInfo().fields()) {
      PropertyNamingStrategy naming = config.getPropertyNamingStrategy();
      String name =
          naming == null ? field.getName() : naming.nameForField(config, field, field.getName());
      if (ignored.contains(name) || ignored.contains(field.getName()) || isLeftOut(field, config)) {
        leftOut.add(field.getAnnotated());
      } else if (!complete
          && isData(field.getAnnotated())
          && isWritable(field)
          && properties.stream()
              .noneMatch(
                  property ->
                      property.getName().equals(name) || backs(field, property, readable))) {
        unseen.add(Map.entry(name, field));
      }
    }
    List<Field> data =
        Stream.<Class<?>>iterate(type.getRawClass(), c -> c != null, Class::getSuperclass)
            .flatMap(owner -> Stream.of(owner.getDeclaredFields()))
            .filter(field -> isData(field) && !leftOut.contains(field))
            .toList();
    return new Fields(data, unseen, properties);
  }

  private static boolean isData(Field field) {
    return (field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) == 0
        && !field.isSynthetic()
        && !ClassUtil.isJDKClass(field.getDeclaringClass())
        && field.trySetAccessible();
  }

  private static boolean isLeftOut(AnnotatedField field, DeserializationConfig config) {
    return config.getAnnotationIntrospector().hasIgnoreMarker(field)
        || field.hasAnnotation(JacksonInject.class)
        || config.getAnnotationIntrospector().findPropertyAccess(field)
            == JsonProperty.Access.WRITE_ONLY;
  }

  /** Not one that Jackson has a part for, or a tool of the JDK such as a lock or a generator. */
  private static boolean isWritable(AnnotatedField field) {
    Class<?> type = field.getRawType();
    return ROLES.stream().noneMatch(field::hasAnnotation)
        && (!ClassUtil.isJDKClass(type)
            || type == Object.class
            || field.getType().isContainerType()
            || type.getPackageName().equals("java.util.concurrent.atomic")
            || Number.class.isAssignableFrom(type)
            || CharSequence.class.isAssignableFrom(type)
            || Difference.hasEquals(type));
  }

  private static boolean backs(
      AnnotatedField field, BeanPropertyDefinition property, Set<String> readable) {
    return property.getInternalName().equals(field.getName())
        || (readable.contains(property.getName())
            && property
                .getInternalName()
                .equalsIgnoreCase(AFFIX.matcher(field.getName()).replaceAll("")));
  }

  /** Returns whether each unseen field could be what a getter of another name returns. */
  boolean mayBeBehindGetters() {
    Set<String> names = data.stream().map(Field::getName).collect(Collectors.toSet());
    return properties.stream()
            .filter(property -> !names.contains(property.getInternalName()))
            .count()
        >= unseen.size();
  }
}
