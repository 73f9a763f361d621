package dev.semel.nexmark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.semel.nexmark.Event.Auction;
import dev.semel.nexmark.Event.Person;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GeneratorTest {
  private static final Generator GENERATOR = new Generator(7, 1_000_000, 10_000);
  private static final Sample SAMPLE =
      new Sample(LongStream.range(0, 200_000).mapToObj(GENERATOR::event).toList());

  private static <T> double share(List<T> all, Predicate<T> test) {
    return (double) all.stream().filter(test).count() / all.size();
  }

  @Test
  void anEventFollowsFromItsSeedAndNumber() {
    assertThat(new Generator(7, 1_000_000, 10_000).event(12_345))
        .isEqualTo(SAMPLE.events.get(12_345))
        .isNotEqualTo(new Generator(8, 1_000_000, 10_000).event(12_345));
  }

  @Test
  void eventsComeInOrderAtTheirRateAndInTheirProportions() {
    assertThat(SAMPLE.events)
        .extracting(Event::dateTime)
        .isSorted()
        .startsWith(1_000_000L)
        .endsWith(1_019_999L);
    assertThat(SAMPLE.persons)
        .extracting(Person::id)
        .isEqualTo(LongStream.range(1_000, 5_000).boxed().toList());
    assertThat(SAMPLE.auctions)
        .extracting(Auction::id)
        .isEqualTo(LongStream.range(1_000, 13_000).boxed().toList());
    assertThat(SAMPLE.bids).hasSize(184_000);
  }

  @Test
  void eventsHaveTheirNominalSizes() {
    assertThat(
            SAMPLE.bids.stream().mapToInt(bid -> 32 + bid.extra().length()).average().orElseThrow())
        .isCloseTo(100, within(1.0));
    assertThat(
            SAMPLE.auctions.stream()
                .mapToInt(one -> 56 + (one.itemName() + one.description() + one.extra()).length())
                .average()
                .orElseThrow())
        .isCloseTo(500, within(3.0));
    assertThat(
            SAMPLE.persons.stream()
                .mapToInt(
                    one ->
                        16
                            + (one.name()
                                    + one.emailAddress()
                                    + one.creditCard()
                                    + one.city()
                                    + one.state()
                                    + one.extra())
                                .length())
                .average()
                .orElseThrow())
        .isCloseTo(200, within(2.0));
  }

  @Test
  void referencesAreSkewedAndSomeComeEarly() {
    assertThat(share(SAMPLE.bids, bid -> bid.auction() % 100 == 0)).isCloseTo(0.505, within(0.01));
    assertThat(share(SAMPLE.bids, bid -> bid.bidder() % 100 == 1)).isCloseTo(0.7525, within(0.01));
    assertThat(share(SAMPLE.auctions, auction -> auction.seller() % 100 == 0))
        .isCloseTo(0.7525, within(0.02));
    assertThat(share(SAMPLE.bids, bid -> !bid.channel().startsWith("channel-")))
        .isCloseTo(0.5, within(0.01));
    assertThat(share(SAMPLE.bids, bid -> bid.url().contains("channel_id=")))
        .isCloseTo(0.45, within(0.01));
    assertThat(SAMPLE.bids.subList(0, 46)).anyMatch(bid -> bid.auction() > 1_002);
  }

  @Test
  void pricesAreLogUniformAndAuctionsLastAsLongAsAHundredTakeToOpen() {
    assertThat(SAMPLE.bids).allMatch(bid -> bid.price() >= 100 && bid.price() <= 100_000_000);
    assertThat(share(SAMPLE.bids, bid -> bid.price() < 10_000)).isCloseTo(1 / 3.0, within(0.01));
    assertThat(
            SAMPLE.auctions.stream()
                .mapToLong(one -> one.expires() - one.dateTime())
                .average()
                .orElseThrow())
        .isCloseTo(167, within(4.0));
  }

  @Test
  void filesHaveALineForEachEvent(@TempDir Path directory) throws IOException {
    WriteInputs.main(new String[] {directory.toString(), "100"});

    assertThat(Files.readAllLines(directory.resolve("nexmark-persons.jsonl"))).hasSize(2);
    assertThat(Files.readAllLines(directory.resolve("nexmark-auctions.jsonl"))).hasSize(6);
    assertThat(Files.readAllLines(directory.resolve("nexmark-bids.jsonl")))
        .hasSize(92)
        .allMatch(line -> line.startsWith("{\"auction\":"));
  }
}
