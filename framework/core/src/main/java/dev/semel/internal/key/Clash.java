package dev.semel.internal.key;

import dev.semel.internal.model.Fault;

/**
 * Why a key cannot share state with those before it.
 *
 * @param other the input that it is at odds with
 */
record Clash(Kind kind, String other) {
  private static final String SHUFFLE =
      "Shuffle the flows with one key serde before that state, which writes and places all keys alike.";

  enum Kind {
    BYTES("%s has an equal key in other bytes"),
    LAYOUT("%s has such keys with other spaces, fields or order"),
    ENCODING("%s does not agree with it on whether keys have the bytes that their serde writes"),
    PARTITION("%s has that key in another partition"),
    PARTITIONER("%s is placed by another partitioner"),
    SERDE("the serde of %s does not read those bytes as the same key"),
    MEANING("%s has the same bytes for a different key"),
    HEADERS("it cannot be told from its bytes, given the headers that keys have in %s");

    private final String clause;

    Kind(String clause) {
      this.clause = clause;
    }
  }

  /** Keys would be split or confused. That is no one record's fault, so no policy applies. */
  private static final class KeysDiffer extends Fault {
    private static final long serialVersionUID = 1L;

    KeysDiffer(String message) {
      super(message, null);
    }
  }

  Fault fault(KeySpace space, Sighting seen, byte[] key, boolean unordered) {
    String remedy =
        kind == Kind.MEANING || kind == Kind.HEADERS
            ? "Shuffle the flow with a serde that writes all of a key into its bytes."
            : unordered
                ? "Keep the sets and maps of a key sorted, as a TreeSet does, and make it with keyBy before a shuffle."
                : space.shuffles().contains(seen.input()) && !space.meeting()
                    ? "Have the shuffle's serde write keys as it did before."
                    : SHUFFLE;
    return new KeysDiffer(
        ("Keys would not meet as they should in the state '%s': the topic %s has the key %s in"
                + " partition %d, and %s. %s If that changes the keys that are stored already,"
                + " compute the state afresh with semel replay and --reset-state.")
            .formatted(
                space.states().get(0),
                seen.input(),
                Texts.printable(key),
                seen.partition(),
                kind.clause.formatted(
                    other.equals(Sighting.STORED)
                        ? "the stored state"
                        : other.equals(seen.input()) ? "the same topic" : "the topic " + other),
                remedy));
  }
}
