package dev.semel.bench.input;

import java.time.Instant;
import java.util.List;

/** A payment with the kinds of field that real ones have. */
public record NestedPayment(
    String id,
    String account,
    long cents,
    Instant time,
    Method method,
    Merchant merchant,
    List<String> tags)
    implements Booking {
  private static final Instant FIRST = Instant.parse("2024-01-01T00:00:00Z");
  private static final List<String> NAMES =
      List.of("Café Müller", "Corner Shop", "Crêperie Zoé", "Bäckerei Groß", "Books and More");
  private static final List<String> CITIES = List.of("Zürich", "São Paulo", "Leeds", "Łódź");

  public enum Method {
    CARD,
    TRANSFER,
    WALLET
  }

  public record Merchant(String name, String city, int category) {}

  /**
   * Each nested field has a share in it, so that the ledger's check sees whether they were read.
   */
  @Override
  public long amount() {
    return cents + fee(time, method, merchant, tags);
  }

  private static long fee(Instant time, Method method, Merchant merchant, List<String> tags) {
    return Math.floorMod(
        time.toEpochMilli()
            + method.name().hashCode()
            + merchant.name.hashCode()
            + merchant.city.hashCode()
            + merchant.category
            + tags.hashCode(),
        101);
  }

  /** Returns a payment of the input in this form, as JSON of about 200 bytes. */
  public static String json(Input input, int index) {
    Instant time = FIRST.plusMillis(7L * index);
    Method method = Method.values()[index % 3];
    Merchant merchant =
        new Merchant(
            NAMES.get(index % NAMES.size()),
            CITIES.get(index % CITIES.size()),
            5_000 + index % 997);
    List<String> tags = List.of("online", "batch-" + index % 89);
    return "{\"id\":\"p"
        + index
        + "\",\"account\":\""
        + input.key(index)
        + "\",\"cents\":"
        + (input.cents(index) - fee(time, method, merchant, tags))
        + ",\"time\":\""
        + time
        + "\",\"method\":\""
        + method
        + "\",\"merchant\":{\"name\":\""
        + merchant.name
        + "\",\"city\":\""
        + merchant.city
        + "\",\"category\":"
        + merchant.category
        + "},\"tags\":[\""
        + String.join("\",\"", tags)
        + "\"]}";
  }
}
