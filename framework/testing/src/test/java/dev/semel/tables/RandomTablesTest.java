package dev.semel.tables;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.internal.sim.Seeds;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class RandomTablesTest {
  @Test
  void randomPlansAgreeWithTheDatabaseAndKeepTheirPromises() {
    Seeds.dividedBy(2).firstTier().forEach(seed -> new TableTrial(seed).run());
  }

  @Test
  void soDoPlansThatAreRescaledOnTheWay() {
    Seeds.dividedBy(4).firstTier().forEach(seed -> new TableTrial(seed).rescaled().run());
  }

  @Test
  @Tag("slow")
  void soDoTheFurtherSeeds() {
    Seeds.dividedBy(2).secondTier().forEach(seed -> new TableTrial(seed).run());
  }

  @Test
  void aRowThatGoesBackOrPairsNoVersionsBreaksItsPromise() {
    Row one = new Row(null, 1);
    Row two = new Row(null, 2);
    var promise =
        new Node.Promise(
            List.of(List.of(Map.of("k", one), Map.of("k", two))), lanes -> lanes.get(0).get("k"));

    assertThat(Promises.firstBroken(promise, List.of(one, one, two))).isEqualTo(-1);
    assertThat(Promises.firstBroken(promise, List.of(two, one))).isEqualTo(1);
    assertThat(Promises.firstBroken(promise, Arrays.asList(one, null, two))).isEqualTo(1);
  }
}
