package dev.semel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.file.Path;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class OrderingTest {
  private static final Ordering<Object[]> FIRST = Ordering.by(row -> (Comparable<?>) row[0]);

  private static <T extends Comparable<? super T>> void agreesWithNaturalOrder(
      Function<Random, T> maker) {
    Random random = new Random(1);
    for (int round = 0; round < 2_000; round++) {
      T one = maker.apply(random);
      T other = maker.apply(random);
      int natural = Integer.signum(one.compareTo(other));
      Object[] first = {one, 1};
      Object[] second = {other, 0};

      assertThat(Integer.signum(FIRST.compare(first, second)))
          .as("%s, %s", one, other)
          .isEqualTo(natural);
      assertThat(
              Integer.signum(
                  FIRST.reversed().thenBy(row -> (Integer) row[1]).compare(first, second)))
          .as("%s, %s", one, other)
          .isEqualTo(natural == 0 ? 1 : -natural);
      assertThat(FIRST.compare(new Object[1], first)).isNegative();
    }
  }

  @Test
  void storedBytesHaveTheNaturalOrderOfEachType() {
    String letters = "\0\1a\u00fd\u00fe\u00ff\u0100\ud83d\uffff";
    agreesWithNaturalOrder(
        random ->
            random
                .ints(random.nextInt(4), 0, letters.length())
                .mapToObj(i -> "" + letters.charAt(i))
                .collect(Collectors.joining()));
    agreesWithNaturalOrder(random -> random.nextLong() >> random.nextInt(64));
    agreesWithNaturalOrder(
        random -> BigDecimal.valueOf(random.nextInt(241) - 120, random.nextInt(5) - 2));
    agreesWithNaturalOrder(
        random -> BigInteger.valueOf(random.nextInt(300) - 150).pow(1 + random.nextInt(20)));
    agreesWithNaturalOrder(
        random ->
            List.of(0.0, -0.0, Double.NaN, Double.NEGATIVE_INFINITY, random.nextGaussian())
                .get(random.nextInt(5)));
    agreesWithNaturalOrder(
        random -> Instant.ofEpochSecond(random.nextInt(5) - 2, random.nextInt(3)));
    agreesWithNaturalOrder(
        random -> LocalDate.ofEpochDay(random.nextInt(5) - 2).atTime(random.nextInt(3), 0));
    agreesWithNaturalOrder(random -> Duration.ofMillis(random.nextInt(4_000) - 2_000));
    agreesWithNaturalOrder(random -> new UUID(random.nextInt(3) - 1, random.nextLong()));
    agreesWithNaturalOrder(random -> new java.sql.Date(random.nextInt()));
  }

  @Test
  void anotherTypeIsRefusedByName() {
    Object[] row = {Path.of("a")};

    assertThatThrownBy(() -> FIRST.compare(row, row)).hasMessageContainingAll("Ordering", "Path");
  }

  @Test
  void anEnumIsRefusedSinceItsOrderMayChange() {
    assertThatThrownBy(
            () -> Ordering.<DayOfWeek>by(day -> day).compare(DayOfWeek.MONDAY, DayOfWeek.FRIDAY))
        .hasMessageContainingAll("enum DayOfWeek", "its name");
  }
}
