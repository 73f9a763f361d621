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

  /** Returns a payment of the input in this form, as JSON of about 200 bytes. */
  public static String json(Input input, int index) {
    return "{\"id\":\"p"
        + index
        + "\",\"account\":\""
        + input.key(index)
        + "\",\"cents\":"
        + input.cents(index)
        + ",\"time\":\""
        + FIRST.plusMillis(7L * index)
        + "\",\"method\":\""
        + Method.values()[index % 3]
        + "\",\"merchant\":{\"name\":\""
        + NAMES.get(index % NAMES.size())
        + "\",\"city\":\""
        + CITIES.get(index % CITIES.size())
        + "\",\"category\":"
        + (5_000 + index % 997)
        + "},\"tags\":[\"online\",\"batch-"
        + index % 89
        + "\"]}";
  }
}
