package dev.semel.internal.state;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.semel.Json;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.serialization.Serdes;
import org.junit.jupiter.api.Test;

class FormatTest {
  record Total(int count, String note) {}

  record Renamed(int count, String note) {}

  record Wider(long count, String note, Total earlier) {}

  record WithPrimitive(int count, String note, long sum) {}

  record OtherField(int count, String remark) {}

  record Tree(String name, List<Tree> children) {}

  record Totals(List<Total> all) {}

  record WiderTotals(List<WithPrimitive> all) {}

  @JsonTypeInfo(use = JsonTypeInfo.Id.NAME)
  @JsonSubTypes(@JsonSubTypes.Type(value = Noted.class, name = "noted"))
  interface Before {}

  record Noted(String note) implements Before {}

  @JsonTypeInfo(use = JsonTypeInfo.Id.NAME)
  @JsonSubTypes(@JsonSubTypes.Type(value = Remarked.class, name = "noted"))
  interface After {}

  record Remarked(String remark) implements After {}

  enum Few {
    A
  }

  enum More {
    A,
    B
  }

  private static Format of(Class<?> type) {
    return Format.of(List.of(Json.serde(type)));
  }

  @Test
  void aTypeMayChangeItsNameWidenItsNumbersAndGainFieldsThatCanBeNull() {
    assertThat(of(Total.class))
        .isEqualTo(of(Renamed.class))
        .hasToString("JSON object {count: int, note: text}");
    assertThat(of(Total.class).readsAs(of(Wider.class))).isTrue();
    assertThat(of(Tree.class).readsAs(of(Tree.class))).isTrue();
  }

  @Test
  void enumsAndNumbersMayOnlyGrow() {
    Map.of(
            Few.class,
            More.class,
            More.class,
            String.class,
            Short.class,
            Integer.class,
            Float.class,
            BigDecimal.class)
        .forEach(
            (narrow, wide) -> {
              assertThat(of(narrow).readsAs(of(wide))).as("%s as %s", narrow, wide).isTrue();
              assertThat(of(wide).readsAs(of(narrow))).as("%s as %s", wide, narrow).isFalse();
            });
  }

  @Test
  void aDoubleHoldsEveryIntButNotEveryLong() {
    assertThat(of(Integer.class).readsAs(of(Double.class))).isTrue();
    assertThat(of(Long.class).readsAs(of(Double.class))).isFalse();
    assertThat(of(Long.class).readsAs(of(BigDecimal.class))).isTrue();
  }

  @Test
  void listedSubtypesAreHeldToTheSameRules() {
    assertThat(of(Before.class).readsAs(of(Before.class))).isTrue();
    assertThat(of(Before.class).readsAs(of(After.class))).isFalse();
  }

  @Test
  void whatWouldFailOrLoseDataDoesNotFit() {
    assertThat(of(Wider.class).readsAs(of(Total.class))).isFalse();
    assertThat(of(Total.class).readsAs(of(WithPrimitive.class))).isFalse();
    assertThat(of(Total.class).readsAs(of(OtherField.class))).isFalse();
    assertThat(of(Totals.class).readsAs(of(WiderTotals.class))).isFalse();
    assertThat(Format.of(List.of(Serdes.Long())).readsAs(of(Long.class))).isFalse();
    assertThat(Format.of(List.of(Serdes.Long())).readsAs(Format.of(List.of(Serdes.Double()))))
        .isFalse();
  }
}
