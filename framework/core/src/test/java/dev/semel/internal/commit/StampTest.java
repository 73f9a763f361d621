package dev.semel.internal.commit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.internal.model.Position;
import dev.semel.internal.model.TimeStatus;
import java.util.Map;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Test;

class StampTest {
  private static final String ID = "AAAAAAAAAAEAAAAAAAAAAg";

  @Test
  void everyFieldOfFormatOneIsReadAndAnUnknownOneIsPassedOver() {
    assertThat(
            Stamp.decode(
                "semel/1 writer=job:a run=r epoch=3 changelog="
                    + ID
                    + ":40 time=500,idle,closed,due redriven=6 dead=7000 later=1"))
        .isEqualTo(
            new Stamp(
                "job:a",
                "r",
                3,
                new Uuid(1, 2),
                40,
                new TimeStatus(500, true, true, true, null, null, null),
                Stamp.NONE_UNFINISHED,
                6,
                7000,
                0,
                0));
    assertThat(
            Stamp.decode("semel/1 writer=w run=r epoch=3 changelog=" + ID + ":0 time=none,due")
                .time())
        .isEqualTo(new TimeStatus(TimeStatus.NO_TIME, false, false, true, null, null, null));
  }

  @Test
  void theFieldsOfPackedRowsAreReadAndWritten() {
    String stamp = "semel/1 writer=w run=r epoch=3 changelog=" + ID + ":0 row=12";
    String counts = " unpacked=40 packed=1f:7 packed=a0:900";
    OffsetAndMetadata offset = new OffsetAndMetadata(5, stamp + counts);

    assertThat(Stamp.positionOf(offset)).isEqualTo(Position.at(5).atRow(12));
    assertThat(Stamp.decode(offset.metadata()).encode()).isEqualTo(stamp);
    assertThat(RowCounts.of(offset)).isEqualTo(new RowCounts(Map.of("1f", 7L, "a0", 900L), 40));
    assertThat(RowCounts.of(offset).encode()).isEqualTo(counts);
  }

  @Test
  void theFieldsOfATimeInDoubtAreReadAndWritten() {
    String text =
        "semel/1 writer=w run=r epoch=3 changelog="
            + ID
            + ":0 time=500 claim=900,fast ceiling=600,70000,none quiet=20000,none,800,woke";
    Stamp stamp = Stamp.decode(text);
    assertThat(stamp.time())
        .isEqualTo(
            new TimeStatus(
                500,
                false,
                false,
                false,
                new TimeStatus.Claim(900, true),
                new TimeStatus.Ceiling(600, 70_000, TimeStatus.NO_TIME),
                new TimeStatus.Quiet(20_000, TimeStatus.NO_TIME, 800, true)));
    assertThat(stamp.encode()).isEqualTo(text);
  }
}
