package dev.semel.internal.json.direct;

import com.fasterxml.jackson.annotation.JsonAlias;
import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyOrder;
import com.fasterxml.jackson.annotation.JsonTypeName;
import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.databind.annotation.JsonNaming;
import com.fasterxml.jackson.databind.util.ClassUtil;
import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Executable;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** What Jackson's annotations on a class do. */
public final class Annotations {
  private Annotations() {}

  /** Returns whether they do no more than name and order its fields. */
  public static boolean onlyRename(Class<?> type) {
    return allOn(type).allMatch(Annotations::onlyRenames);
  }

  /** Returns whether they may also choose a constructor, leave out nulls, or spell an enum. */
  static boolean arePlain(Class<?> type) {
    return allOn(type)
        .allMatch(
            mark ->
                onlyRenames(mark)
                    || mark instanceof JsonCreator
                    || (mark instanceof JsonValue && type.isEnum())
                    || (mark instanceof JsonInclude include
                        && include.value() == JsonInclude.Include.NON_NULL
                        && include.content() == JsonInclude.Include.ALWAYS));
  }

  /** Returns all annotations on a type, its members and its supertypes. */
  static Stream<Annotation> allOn(Class<?> type) {
    List<AnnotatedElement> elements = new ArrayList<>(List.of(type));
    elements.addAll(List.of(type.getDeclaredFields()));
    Stream.<Executable[]>of(type.getDeclaredMethods(), type.getDeclaredConstructors())
        .flatMap(Stream::of)
        .forEach(
            executable -> {
              elements.add(executable);
              elements.addAll(List.of(executable.getParameters()));
            });
    return Stream.concat(
        elements.stream().flatMap(element -> Stream.of(element.getDeclaredAnnotations())),
        Stream.concat(Stream.ofNullable(type.getSuperclass()), Stream.of(type.getInterfaces()))
            .filter(parent -> !ClassUtil.isJDKClass(parent))
            .flatMap(Annotations::allOn));
  }

  private static boolean onlyRenames(Annotation mark) {
    if (mark instanceof JsonProperty property) {
      return property.access() == JsonProperty.Access.AUTO;
    }
    if (mark instanceof JsonIgnoreProperties ignored) {
      return ignored.value().length == 0;
    }
    // Any other annotation of Jackson's, and any bundle of them, has one of Jackson's on itself.
    return mark instanceof JsonAlias
        || mark instanceof JsonPropertyOrder
        || mark instanceof JsonNaming
        || mark instanceof JsonTypeName
        || Stream.of(mark.annotationType().getAnnotations())
            .noneMatch(
                meta -> meta.annotationType().getName().startsWith("com.fasterxml.jackson."));
  }
}
