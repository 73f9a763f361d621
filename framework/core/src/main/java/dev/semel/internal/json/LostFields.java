package dev.semel.internal.json;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.AnnotationIntrospector;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.DeserializationConfig;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.cfg.MapperConfig;
import com.fasterxml.jackson.databind.deser.BeanDeserializer;
import com.fasterxml.jackson.databind.deser.BeanDeserializerBuilder;
import com.fasterxml.jackson.databind.deser.BeanDeserializerModifier;
import com.fasterxml.jackson.databind.deser.DeserializationProblemHandler;
import com.fasterxml.jackson.databind.introspect.Annotated;
import com.fasterxml.jackson.databind.introspect.AnnotationIntrospectorPair;
import dev.semel.internal.json.jackson.Subtypes;
import dev.semel.internal.json.jackson.Unreadable;
import java.io.IOException;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Refuses a stored value that has a field which its class has lost, where no start could see that.
 * Thread-safe.
 *
 * <p>A {@link JsonShape} covers the declared types, but not a subclass that is stored under its
 * class's name, nor what that holds. There any unknown field is data that would be dropped, since
 * {@link ComputedProperties} keeps all else out.
 */
final class LostFields extends DeserializationProblemHandler {
  /**
   * What a class says of unknown fields.
   *
   * @param written the names that it still writes, such as those of its getters
   */
  private record Rules(
      boolean ignoresUnknown, boolean typedByAuthor, boolean namedByClass, Set<String> written) {}

  private final Mapping mapping;
  private final Map<Class<?>, Rules> rules = new ConcurrentHashMap<>();

  LostFields(Mapping mapping) {
    this.mapping = mapping;
  }

  /** Hides {@code ignoreUnknown}, which on a field would keep the handler from its value. */
  static final class Annotations extends AnnotationIntrospectorPair {
    private static final long serialVersionUID = 1L;

    Annotations(AnnotationIntrospector standard) {
      super(standard, AnnotationIntrospector.nopInstance());
    }

    @Override
    public JsonIgnoreProperties.Value findPropertyIgnoralByName(
        MapperConfig<?> config, Annotated place) {
      JsonIgnoreProperties.Value given = super.findPropertyIgnoralByName(config, place);
      // A mapper that refuses unknown fields needs the annotation for its declared types.
      boolean needed =
          config instanceof DeserializationConfig reading
              && reading.isEnabled(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);
      return given == null || needed ? given : given.withoutIgnoreUnknown();
    }
  }

  /** Has every unknown field come to the handler, which applies the class's wish where it may. */
  static final class Installer extends BeanDeserializerModifier {
    private static final long serialVersionUID = 1L;

    @Override
    public BeanDeserializerBuilder updateBuilder(
        DeserializationConfig config, BeanDescription bean, BeanDeserializerBuilder builder) {
      builder.setIgnoreUnknownProperties(false);
      return builder;
    }
  }

  @Override
  public boolean handleUnknownProperty(
      DeserializationContext context,
      JsonParser parser,
      JsonDeserializer<?> reader,
      Object beanOrClass,
      String name)
      throws IOException {
    Class<?> type = beanOrClass instanceof Class<?> given ? given : beanOrClass.getClass();
    Rules own = rules.computeIfAbsent(type, this::rulesOf);
    boolean unchecked =
        reader instanceof BeanDeserializer && (own.namedByClass || Subtypes.isInSubclass(context));
    if (unchecked
        && !parser.hasToken(JsonToken.VALUE_NULL)
        && !(own.typedByAuthor && own.written.contains(name))) {
      throw new Unreadable(
          parser,
          ("is stored, but %s no longer has a field '%s'. Put @JsonAlias(\"%2$s\") on the field that"
                  + " took its place, or drop its values with @JsonIgnoreProperties(\"%2$s\") on the class")
              .formatted(type.getSimpleName(), name));
    }
    boolean skipped =
        unchecked || own.ignoresUnknown || (type.isRecord() && own.written.contains(name));
    if (skipped) {
      parser.skipChildren();
    }
    return skipped;
  }

  private Rules rulesOf(Class<?> type) {
    DeserializationConfig config = mapping.mapper.getDeserializationConfig();
    BeanDescription bean = config.introspectClassAnnotations(type);
    JsonIgnoreProperties.Value ignorals =
        config.getDefaultPropertyIgnorals(type, bean.getClassInfo());
    JsonTypeInfo.Value typing =
        config.getAnnotationIntrospector().findPolymorphicTypeInfo(config, bean.getClassInfo());
    Set<String> written = new HashSet<>();
    mapping.fieldsOf(bean.getType()).properties().forEach(each -> written.add(each.getName()));
    if (typing != null) {
      String given = typing.getPropertyName();
      written.add(
          given == null || given.isEmpty() ? typing.getIdType().getDefaultPropertyName() : given);
    }
    return new Rules(
        ignorals != null && ignorals.getIgnoreUnknown(),
        typing != null,
        typing != null
            && (typing.getIdType() == JsonTypeInfo.Id.CLASS
                || typing.getIdType() == JsonTypeInfo.Id.MINIMAL_CLASS),
        written);
  }
}
