package dev.semel.internal.json.jackson;

import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.DeserializationConfig;
import com.fasterxml.jackson.databind.deser.BeanDeserializerBuilder;
import com.fasterxml.jackson.databind.deser.BeanDeserializerModifier;
import com.fasterxml.jackson.databind.introspect.BeanPropertyDefinition;
import java.util.List;

/**
 * Skips what a record's further getters have written. Jackson would add it to the collection or the
 * map that such a getter returns, which the constructor has filled already.
 */
public final class RecordGetters extends BeanDeserializerModifier {
  private static final long serialVersionUID = 1L;

  private final boolean forStorage;

  public RecordGetters(boolean forStorage) {
    this.forStorage = forStorage;
  }

  @Override
  public List<BeanPropertyDefinition> updateProperties(
      DeserializationConfig config, BeanDescription bean, List<BeanPropertyDefinition> all) {
    return bean.isRecordType() ? all.stream().filter(each -> !isDerived(each)).toList() : all;
  }

  /** A mapper may refuse unknown fields. In a stored value, {@code LostFields} decides. */
  @Override
  public BeanDeserializerBuilder updateBuilder(
      DeserializationConfig config, BeanDescription bean, BeanDeserializerBuilder builder) {
    if (bean.isRecordType() && !forStorage) {
      bean.findProperties().stream()
          .filter(RecordGetters::isDerived)
          .forEach(property -> builder.addIgnorable(property.getName()));
    }
    return builder;
  }

  private static boolean isDerived(BeanPropertyDefinition property) {
    return property.hasGetter() && !property.hasConstructorParameter() && !property.hasSetter();
  }
}
