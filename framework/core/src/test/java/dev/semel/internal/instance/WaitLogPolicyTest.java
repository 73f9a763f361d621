package dev.semel.internal.instance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.internal.metrics.Wait;
import dev.semel.internal.model.Waiting;
import dev.semel.internal.plan.TimeOutline;
import dev.semel.internal.watermark.Outlook;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.LongUnaryOperator;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class WaitLogPolicyTest {
  /** Returns the seconds of two hours at which the log gets a line. */
  private static List<Long> reportsWith(LongUnaryOperator watermarkAtSecond) {
    WaitLogPolicy logPolicy = new WaitLogPolicy();
    return LongStream.range(0, 7_200)
        .filter(
            second -> {
              Wait wait =
                  new Wait(
                      "events",
                      List.of(0),
                      Wait.Reason.SILENT,
                      watermarkAtSecond.applyAsLong(second),
                      new Waiting(0, 1, 0),
                      Outlook.NEVER,
                      new TimeOutline.Source(TimeOutline.Silence.NOTHING, 1));
              return !logPolicy.toReport(List.of(wait), TimeUnit.SECONDS.toNanos(second)).isEmpty();
            })
        .boxed()
        .toList();
  }

  @Test
  void timeThatMovesIsNeverReported() {
    assertThat(reportsWith(second -> second / 20)).isEmpty();
  }

  @Test
  void timeThatStandsIsReportedAfterAWhileAndThenEachHour() {
    assertThat(reportsWith(second -> 0)).containsExactly(30L, 3_630L);
  }

  @Test
  void timeThatStopsAgainAndAgainIsReportedEveryTenMinutes() {
    assertThat(reportsWith(second -> second / 60)).hasSize(12).startsWith(30L, 630L);
  }
}
