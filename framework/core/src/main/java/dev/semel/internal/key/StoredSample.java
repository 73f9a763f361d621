package dev.semel.internal.key;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** Holds some keys that were found in a {@link KeySpace}'s state against the serde of today. */
public final class StoredSample {
  private static final int MAX_KEYS = 256;

  private final KeyLedger ledger;
  private final KeyCodec codec;
  private final KeyGuard guard;
  private final List<Sighting> known;
  private final boolean shuffled;
  private final Set<Long> taken = new HashSet<>();
  private final List<Sighting> seeds = new ArrayList<>();
  private byte @Nullable [] lost;
  private byte @Nullable [] writtenOtherwise;
  private boolean anyWrittenAlike;

  public StoredSample(KeyLedger ledger) {
    KeySpace space = ledger.space;
    this.ledger = ledger;
    this.known = ledger.sightings();
    this.shuffled = !space.shuffles().isEmpty();
    this.codec =
        space.inputs().stream()
            .filter(input -> !shuffled || space.shuffles().contains(input.topic))
            .findFirst()
            .orElseThrow();
    this.guard = new KeyGuard(ledger, codec.topic);
  }

  /** Returns whether stored keys could show anything. */
  public boolean wanted() {
    return known.isEmpty() || !ledger.space.plain();
  }

  public void add(byte[] bytes, int partition) {
    long digest = Digest.of(bytes);
    if (taken.size() == MAX_KEYS || !taken.add(digest)) {
      return;
    }
    Header[] headers = ledger.headersFor(bytes);
    Object key = codec.tryDecode(headers, bytes);
    if (key == null) {
      // An author's serde may need headers that only a witness has shown.
      if (!codec.takesHeaders()
          || known.stream().anyMatch(seen -> seen.bytes() == digest && seen.headers() != null)) {
        lost = bytes;
      }
      return;
    }
    if (known.isEmpty() && seeds.size() < Conventions.WITNESSES) {
      seeds.add(guard.ofStored(key, bytes, headers, partition, true));
    }
    Clash clash = ledger.clashOf(guard.ofStored(key, bytes, headers, partition, false));
    if (clash != null && clash.kind() == Clash.Kind.MEANING) {
      lost = bytes;
    } else if (shuffled || followsSerde()) {
      if (codec.wouldWrite(key, bytes)) {
        anyWrittenAlike = true;
      } else {
        writtenOtherwise = bytes;
      }
    }
  }

  /** A producer that has written keys just as the serde did may well share the serde. */
  private boolean followsSerde() {
    return !known.isEmpty() && known.stream().allMatch(seen -> seen.has(Sighting.OWN));
  }

  /** Returns a key whose state would no longer be found, if there is one. */
  public byte @Nullable [] lostKey() {
    return lost == null && (shuffled || !anyWrittenAlike) ? writtenOtherwise : lost;
  }

  /** Makes the keys witnesses, if the state is older than any. */
  public void record() {
    if (!seeds.isEmpty()) {
      ledger.seed(seeds);
    }
  }
}
