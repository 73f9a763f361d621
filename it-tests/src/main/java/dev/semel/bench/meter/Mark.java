package dev.semel.bench.meter;

import dev.semel.bench.report.Figure;
import java.time.Duration;
import java.util.Map;

/** How many records were done at one instant, and the CPU time that each process had used. */
record Mark(long records, long nanos, Duration engineCpu, Duration brokerCpu, Duration driverCpu) {
  Mark atMost(long most) {
    return new Mark(Math.min(records, most), nanos, engineCpu, brokerCpu, driverCpu);
  }

  /** Returns the figures of the span from {@code start} to this mark. */
  Map<Figure, Double> since(Mark start) {
    double done = (double) (records - start.records);
    double seconds = (nanos - start.nanos) / 1e9;
    return Map.of(
        Figure.RECORDS_PER_SECOND, done / seconds,
        Figure.RECORDS_PER_CPU_SECOND, done / seconds(start.engineCpu, engineCpu),
        Figure.MEASURED_SECONDS, seconds,
        Figure.BROKER_CORES, seconds(start.brokerCpu, brokerCpu) / seconds,
        Figure.DRIVER_CORES, seconds(start.driverCpu, driverCpu) / seconds);
  }

  private static double seconds(Duration from, Duration to) {
    return to.minus(from).toNanos() / 1e9;
  }
}
