package dev.semel.examples;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.semel.Aggregate;
import dev.semel.OnFailure;
import dev.semel.Pipeline;
import dev.semel.PipelineProvider;
import dev.semel.Topic;
import dev.semel.window.EventTime;
import dev.semel.window.Windows;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;

/** Counts the flights from each airport on each day in New York, by their scheduled departure. */
public final class AirportDays implements PipelineProvider {
  private static final ZoneId NEW_YORK = ZoneId.of("America/New_York");

  record Flight(String origin, @JsonProperty("time_hour") Instant hour, int minute) {
    long departureMillis() {
      return hour.plus(Duration.ofMinutes(minute)).toEpochMilli();
    }
  }

  record Day(String origin, LocalDate day, long flights) {}

  @Override
  public Pipeline pipeline() {
    var days = Pipeline.named("airport-days").onFailure(OnFailure.deadLetter());
    days.read(
            Topic.json("flights", Flight.class),
            EventTime.of(Flight::departureMillis).disorder(Duration.ofHours(24)))
        .keyBy(Flight::origin)
        .shuffle(Topic.json("by-origin", Flight.class))
        .window("days", Windows.days(NEW_YORK), Aggregate.count())
        .map(day -> new Day(day.key(), LocalDate.ofInstant(day.start(), NEW_YORK), day.value()))
        .write(Topic.json("airport-days", Day.class));
    return days;
  }
}
