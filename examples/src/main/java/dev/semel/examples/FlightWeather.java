package dev.semel.examples;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.semel.OnFailure;
import dev.semel.Pipeline;
import dev.semel.PipelineProvider;
import dev.semel.Topic;
import dev.semel.window.EventTime;
import dev.semel.window.Join;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Adds to each flight the name of its airline, and the weather at its airport in its hour. */
public final class FlightWeather implements PipelineProvider {
  private static final Duration DISORDER = Duration.ofHours(24);

  record Airline(String name) {}

  @Override
  public Pipeline pipeline() {
    var pipeline = Pipeline.named("flight-weather").onFailure(OnFailure.deadLetter());
    // Keyed by origin already. The shuffle lets it have any partitioner and partition count.
    var weather =
        pipeline
            .read(rows("weather"), EventTime.of(FlightWeather::hourMillis).disorder(DISORDER))
            .shuffle(rows("weather-by-origin"));
    pipeline
        .read(rows("flights"), EventTime.of(FlightWeather::departureMillis).disorder(DISORDER))
        .keyBy(flight -> flight.path("origin").textValue())
        .shuffle(rows("flights-by-origin"))
        .leftJoin(weather, Join.asOf("weather"), FlightWeather::withWeather)
        .leftLookup(
            Topic.json("airlines", Airline.class),
            flight -> flight.path("carrier").textValue(),
            (flight, airline) -> flight.put("airline", airline == null ? null : airline.name()))
        .write(rows("flight-weather"));
    return pipeline;
  }

  private static Topic<String, ObjectNode> rows(String name) {
    return Topic.json(name, ObjectNode.class);
  }

  private static long hourMillis(ObjectNode row) {
    return Instant.parse(row.required("time_hour").asText()).toEpochMilli();
  }

  private static long departureMillis(ObjectNode flight) {
    long minute = Integer.parseInt(flight.required("minute").asText());
    return hourMillis(flight) + Duration.ofMinutes(minute).toMillis();
  }

  /** The latest report may be from an earlier hour. */
  private static ObjectNode withWeather(ObjectNode flight, @Nullable ObjectNode latest) {
    boolean sameHour = latest != null && hourMillis(latest) == hourMillis(flight);
    return flight.set("weather", sameHour ? latest : null);
  }
}
