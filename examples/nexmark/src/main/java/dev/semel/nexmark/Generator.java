package dev.semel.nexmark;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.semel.nexmark.Event.Auction;
import dev.semel.nexmark.Event.Bid;
import dev.semel.nexmark.Event.Person;
import java.util.List;
import java.util.SplittableRandom;

/**
 * Nexmark's events, in its proportions, sizes and skew. Each follows from the seed and its number
 * alone, so any of them can be made again. Immutable.
 */
public record Generator(long seed, long firstMillis, int eventsPerSecond) {
  /** One person, three auctions, and 46 bids. */
  public static final int CYCLE = 50;

  private static final int AUCTIONS_PER_CYCLE = 3;
  private static final long FIRST_ID = 1_000;
  private static final int HOT_FOR = 100;
  private static final int IDS_AHEAD = 10;
  private static final int OPEN_AUCTIONS = 100;
  private static final int ACTIVE_PERSONS = 1_000;
  private static final int RARE_CHANNELS = 10_000;
  private static final List<String> CHANNELS = List.of("Google", "Facebook", "Baidu", "Apple");
  private static final List<String> STATES = List.of("AZ", "CA", "ID", "OR", "WA", "WY");
  private static final List<String> CITIES =
      List.of("Tucson", "Fresno", "Boise", "Salem", "Tacoma", "Casper");

  /** Returns an event by its number, which counts from 0. */
  public Event event(long number) {
    SplittableRandom random = new SplittableRandom(new SplittableRandom(seed).nextLong() + number);
    long cycle = number / CYCLE;
    int place = (int) (number % CYCLE);
    if (place == 0) {
      return person(cycle, millisOf(number), random);
    }
    return place <= AUCTIONS_PER_CYCLE
        ? auction(cycle, AUCTIONS_PER_CYCLE * cycle + place - 1, millisOf(number), random)
        : bid(cycle, millisOf(number), random);
  }

  /** Returns the time of an event. */
  public long millisOf(long number) {
    return firstMillis + number * 1_000 / eventsPerSecond;
  }

  private static Person person(long index, long millis, SplittableRandom random) {
    String name = letters(5, random) + " " + letters(7, random);
    String email = letters(7, random) + "@" + letters(5, random) + ".example";
    String card = Long.toString(random.nextLong(1_000_000_000_000_000L, 10_000_000_000_000_000L));
    String city = oneOf(CITIES, random);
    int used = 2 * Long.BYTES + name.length() + email.length() + card.length() + city.length() + 2;
    return new Person(
        FIRST_ID + index,
        name,
        email,
        card,
        city,
        oneOf(STATES, random),
        millis,
        padding(200 - used, random));
  }

  private Auction auction(long lastPerson, long index, long millis, SplittableRandom random) {
    String item = letters(random.nextInt(3, 20), random);
    String description = letters(random.nextInt(3, 100), random);
    long initialBid = price(random);
    long meanLife = 1_000L * OPEN_AUCTIONS * CYCLE / AUCTIONS_PER_CYCLE / eventsPerSecond;
    return new Auction(
        FIRST_ID + index,
        item,
        description,
        initialBid,
        initialBid + price(random),
        millis,
        millis + 1 + random.nextLong(Math.max(1, 2 * meanLife)),
        random.nextInt(4) > 0 ? hot(lastPerson) : recent(lastPerson, ACTIVE_PERSONS, random),
        10 + random.nextLong(5),
        padding(500 - 7 * Long.BYTES - item.length() - description.length(), random));
  }

  private Bid bid(long cycle, long millis, SplittableRandom random) {
    long lastAuction = AUCTIONS_PER_CYCLE * cycle + AUCTIONS_PER_CYCLE - 1;
    long auction =
        random.nextBoolean() ? hot(lastAuction) : recent(lastAuction, OPEN_AUCTIONS, random);
    // The hot bidder is not the hot seller.
    long bidder = random.nextInt(4) > 0 ? hot(cycle) + 1 : recent(cycle, ACTIVE_PERSONS, random);
    int channel =
        random.nextBoolean()
            ? random.nextInt(CHANNELS.size())
            : CHANNELS.size() + random.nextInt(RARE_CHANNELS);
    return new Bid(
        auction,
        bidder,
        price(random),
        channel < CHANNELS.size() ? CHANNELS.get(channel) : "channel-" + channel,
        urlOf(channel),
        millis,
        padding(100 - 4 * Long.BYTES, random));
  }

  private String urlOf(int channel) {
    SplittableRandom random = new SplittableRandom(seed - channel);
    String url =
        "https://auctions.example/"
            + letters(4, random)
            + "/"
            + letters(4, random)
            + "/"
            + letters(4, random)
            + "/item.htm?query=1";
    return channel >= CHANNELS.size() && random.nextInt(10) > 0
        ? url + "&channel_id=" + channel
        : url;
  }

  private static long hot(long lastIndex) {
    return FIRST_ID + lastIndex / HOT_FOR * HOT_FOR;
  }

  /** It may be one that is yet to come. */
  private static long recent(long lastIndex, int latest, SplittableRandom random) {
    return FIRST_ID
        + random.nextLong(Math.max(0, lastIndex + 1 - latest), lastIndex + 1 + IDS_AHEAD);
  }

  private static long price(SplittableRandom random) {
    return Math.round(100 * StrictMath.pow(10, 6 * random.nextDouble()));
  }

  /** Within a fifth of this length. */
  private static String padding(int length, SplittableRandom random) {
    return letters(length + random.nextInt(-length / 5, length / 5 + 1), random);
  }

  private static String letters(int length, SplittableRandom random) {
    byte[] letters = new byte[length];
    random.nextBytes(letters);
    for (int i = 0; i < length; i++) {
      letters[i] = (byte) ('a' + Byte.toUnsignedInt(letters[i]) * 26 / 256);
    }
    return new String(letters, US_ASCII);
  }

  private static String oneOf(List<String> choices, SplittableRandom random) {
    return choices.get(random.nextInt(choices.size()));
  }
}
