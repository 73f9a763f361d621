package dev.semel.nexmark;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Pipeline;
import dev.semel.PipelineProvider;
import dev.semel.Topic;
import dev.semel.nexmark.Event.Auction;
import dev.semel.nexmark.Event.Bid;
import dev.semel.nexmark.Event.Person;
import dev.semel.nexmark.Results.Activity;
import dev.semel.testing.SimulatedTest;
import dev.semel.testing.Simulation;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Each query against its definition, on the simulator, with faults and without. */
class QueriesTest {
  private static final Set<Integer> UPDATED = Set.of(4, 9, 15, 16, 17, 18, 19);
  private static final long MIDNIGHT = Instant.parse("2024-03-01T00:00:00Z").toEpochMilli();
  private static final Sample SAMPLE = sample();

  /** A minute across midnight, and then what the generator seldom makes. */
  private static Sample sample() {
    Generator generator = new Generator(3, MIDNIGHT - 30_000, 50);
    List<Event> events =
        new ArrayList<>(LongStream.range(0, 3_000).mapToObj(generator::event).toList());
    long later = MIDNIGHT + 7 * 3_600_000L;
    events.add(new Person(1_500, "a b", "", "", "Salem", "OR", later, ""));
    events.add(new Auction(1_599, "", "", 1, 2, later + 1, later + 10_000, 1_500, 10, ""));
    // Ties, bids just outside and inside an auction's life, and a session gap of exactly 10 s.
    events.add(bid(1_599, 1, 9_000_000, later));
    events.add(bid(1_600, 2, 9_000_000, later + 5));
    events.add(bid(1_600, 3, 10_000, later + 6));
    events.add(bid(1_599, 4, 9_000_000, later + 9_999));
    events.add(bid(1_599, 1, 9_000_000, later + 10_000));
    events.add(bid(1_599, 5, 9_500_000, later + 10_001));
    events.add(bid(1_600, 2, 2_000_000, later + 10_006));
    events.add(bid(1_600, 2, 2_000_000, later + 3_600_000));
    return new Sample(events);
  }

  private static Bid bid(long auction, long bidder, long price, long millis) {
    return new Bid(
        auction, bidder, price, "Baidu", "https://auctions.example/a/b/c/item.htm", millis, "cc");
  }

  static Stream<Integer> inEventTimeOrNone() {
    return Queries.numbers().stream().filter(number -> number != 12);
  }

  private static Simulation run(int query, Simulation simulation) {
    simulation.start(Queries.add(query, Pipeline.named("nexmark"), "rows"));
    for (int key = 1_000; query == 13 && key < 2_000; key += 2) {
      simulation.send(Inputs.SIDE, String.valueOf(key), "row " + key);
    }
    for (Event event : SAMPLE.events) {
      if (event instanceof Person person && (query == 3 || query == 8)) {
        simulation.send(Inputs.PERSONS, Inputs.keyOf(event), person);
      } else if (event instanceof Auction auction && Set.of(3, 4, 8, 9, 20).contains(query)) {
        simulation.send(Inputs.AUCTIONS, Inputs.keyOf(event), auction);
      } else if (event instanceof Bid bid && query != 3 && query != 8) {
        simulation.send(Inputs.BIDS, Inputs.keyOf(event), bid);
      }
    }
    return simulation;
  }

  @ParameterizedTest(name = "q{0}")
  @MethodSource("inEventTimeOrNone")
  void aQueryWritesWhatItsDefinitionSays(int query) {
    List<?> expected = new Reference(SAMPLE).rows(query);
    assertThat(expected).hasSizeGreaterThan(1);

    for (Simulation simulation :
        List.of(Simulation.withoutFaults(), Simulation.withFaults(query))) {
      var records =
          run(query, simulation).endInput().records(Topic.json("rows", expected.get(0).getClass()));

      Map<Object, Object> rows = new HashMap<>();
      records.forEach(
          record ->
              rows.put(UPDATED.contains(query) ? record.key() : new Object(), record.value()));
      assertThat(tally(rows.values())).as(simulation::toString).isEqualTo(tally(expected));
    }
  }

  private static Map<Object, Long> tally(Collection<?> rows) {
    return rows.stream().collect(groupingBy(row -> row, counting()));
  }

  @SimulatedTest(faultSchedules = 2)
  void q12CountsEachBidInTheWindowOfItsArrival(Simulation simulation) {
    long start = Instant.parse("2025-01-01T00:00:00Z").toEpochMilli();
    run(12, simulation).advance(Duration.ofSeconds(11));
    simulation.send(Inputs.BIDS, "1", bid(1, 1, 100, MIDNIGHT)).advance(Duration.ofSeconds(10));

    List<Activity> expected =
        new ArrayList<>(List.of(new Activity(1, 1, start + 10_000, start + 20_000)));
    SAMPLE.bids.stream()
        .collect(groupingBy(Bid::bidder, counting()))
        .forEach((bidder, bids) -> expected.add(new Activity(bidder, bids, start, start + 10_000)));
    assertThat(simulation.records(Topic.json("rows", Activity.class)))
        .extracting(ConsumerRecord::value)
        .containsExactlyInAnyOrderElementsOf(expected);
  }

  @Test
  void theJarOffersEveryQuery() {
    assertThat(ServiceLoader.load(PipelineProvider.class))
        .extracting(provider -> provider.pipeline().name())
        .isEqualTo(Queries.numbers().stream().map(number -> "nexmark-q" + number).toList());
  }
}
