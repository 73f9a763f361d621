package dev.semel.bench.job;

import dev.semel.bench.check.OutputCheck;
import dev.semel.bench.engine.Engine;
import dev.semel.bench.input.Booking;
import dev.semel.bench.input.Input;
import java.util.List;
import java.util.stream.IntStream;

/** The ledger, with one payment in a hundred throwing after it has changed its account. */
public final class FailingLedgerJob extends LedgerJob {
  private static boolean bad(long cents) {
    return cents % 100 == 0;
  }

  @Override
  public String name() {
    return "ledger-failing";
  }

  @Override
  void inspect(Booking payment) {
    if (bad(payment.cents())) {
      throw new IllegalArgumentException("A round sum is suspect");
    }
  }

  @Override
  public OutputCheck check(Input input) {
    return OutputCheck.everyRecord(input, LedgerJob::balanceOf)
        .without(index -> bad(input.cents(index)));
  }

  @Override
  public IntStream deadLetters(Input input) {
    return IntStream.range(0, input.records()).filter(index -> bad(input.cents(index)));
  }

  @Override
  public List<Engine> engines(Length length) {
    return List.of(Engine.SEMEL);
  }
}
