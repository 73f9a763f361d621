package dev.semel.internal.key;

import dev.semel.internal.key.Clash.Kind;
import dev.semel.internal.key.IgnoredFields.Split;
import dev.semel.internal.key.KeyLedger.Seen;
import dev.semel.internal.key.KeyLedger.Summary;
import dev.semel.internal.model.Fault;
import java.util.Arrays;
import java.util.List;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * Checks the keys of one input on their way into a {@link KeySpace}: it makes a {@link Sighting} of
 * each, which the {@link KeyLedger} holds against the {@link Conventions}. Most keys are spared
 * that, since they have passed lately or are plainly in order. Processing thread only.
 */
public final class KeyGuard {
  private static final int PASSED_KEYS = 1 << 12;

  private final KeyLedger ledger;
  private final KeySpace space;
  private final KeyCodec codec;
  private final IgnoredFields ignoredFields;
  private final boolean plain;
  private final boolean comparesPartitions;
  private final List<KeyCodec> otherSerdes;

  /** Whether Semel writes this input itself, with a serde that has one way to write a key. */
  private final boolean uniform;

  private final long[] passed = new long[PASSED_KEYS];

  /** Whether a key has held a set or a map, which the serde writes in any order. */
  private boolean unordered;

  private boolean sighted;

  public KeyGuard(KeyLedger ledger, String input) {
    this.ledger = ledger;
    this.space = ledger.space;
    this.codec =
        space.inputs().stream().filter(each -> each.topic.equals(input)).findFirst().orElseThrow();
    this.ignoredFields = new IgnoredFields(codec);
    this.plain = space.plain();
    this.comparesPartitions = ledger.comparesPartitions();
    this.otherSerdes = space.inputs().stream().filter(each -> !each.sameSerdeAs(codec)).toList();
    this.uniform = space.shuffles().contains(input) && codec.writesOneWay();
  }

  /** Throws a {@link Fault} unless the key can share state with those before it. */
  public void check(byte[] bytes, Header[] headers, int partition) {
    Summary summary = ledger.summary();
    int placement = summary.placement();
    boolean placed =
        !comparesPartitions
            || (placement != 0
                && Sighting.placementOf(bytes, partition, ledger.tasks, placement) == placement);
    if (placed && (plain || (uniform && settled(summary)))) {
      return;
    }
    long digest = summary.headers().digest(Digest.add(Digest.of(bytes), partition), headers);
    int slot = Digest.slot(digest, PASSED_KEYS);
    if (passed[slot] != digest) {
      Object key = plain ? bytes : codec.tryDecode(headers, bytes);
      // One that cannot be decoded fails as a record of its own.
      if (key != null && !(placed && asUsual(key, bytes, summary))) {
        ledger.see(look(key, bytes, headers, partition, summary));
      }
      passed[slot] = digest;
    }
  }

  /** Returns the headers with which to read a stored key. */
  public Header[] headersFor(byte[] key) {
    return ledger.headersFor(key);
  }

  /** Returns whether a key that has its serde's own bytes could show nothing more. */
  private boolean settled(Summary summary) {
    return sighted && !unordered && otherSerdes.isEmpty() && summary.allOwn();
  }

  private boolean asUsual(Object key, byte[] bytes, Summary summary) {
    return !codec.opaque() && settled(summary) && Arrays.equals(codec.tryEncode(key), bytes);
  }

  private Seen look(Object key, byte[] bytes, Header[] headers, int partition, Summary summary) {
    KeyForm form = plain ? null : codec.formOf(key, headers, bytes);
    sighted = true;
    unordered |= form != null && form.unordered();
    Clash clash = null;
    for (KeyCodec other : otherSerdes) {
      if (!KeyForm.same(key, other.tryDecode(headers, bytes))) {
        clash = new Clash(Kind.SERDE, other.topic);
      }
    }
    Header[] needed = null;
    if (codec.opaque()) {
      needed = summary.headers().setFor(codec, bytes);
      if (needed == null || !KeyForm.same(key, codec.decode(needed, bytes))) {
        clash = needed != null && space.fires() ? new Clash(Kind.HEADERS, codec.topic) : clash;
        needed = KeyHeaders.neededOf(codec, key, headers, bytes);
      }
    }
    Sighting sighting = sightingOf(codec.topic, key, form, bytes, headers, partition, needed);
    if (clash != null) {
      throw clash.fault(space, sighting, bytes, false);
    }
    return new Seen(sighting, bytes, form != null && form.unordered());
  }

  /** Returns the sighting of a key that was found in state. */
  Sighting ofStored(Object key, byte[] bytes, Header[] headers, int partition, boolean seed) {
    return sightingOf(
        Sighting.STORED,
        key,
        plain ? null : codec.formOf(key, headers, bytes),
        bytes,
        headers,
        partition,
        seed || !codec.opaque() ? null : headers);
  }

  private Sighting sightingOf(
      String input,
      Object key,
      @Nullable KeyForm form,
      byte[] bytes,
      Header[] headers,
      int partition,
      Header @Nullable [] needed) {
    // An author's serializer may register a schema, so it is left alone where nothing meets.
    byte[] own =
        plain
            ? bytes
            : !codec.opaque() || space.meeting() || !space.shuffles().isEmpty()
                ? codec.tryEncode(key)
                : null;
    String shape = form == null ? null : form.shape();
    Split split = shape == null ? Split.NONE : ignoredFields.split(key, shape, headers, bytes);
    JsonLayout layout = split.read();
    int traits = Sighting.placementOf(bytes, partition, ledger.tasks, Sighting.PLACEMENT);
    if (Arrays.equals(own, bytes)) {
      traits |= Sighting.OWN | Sighting.REGULAR;
    } else if (own == null || layout.whole() != 0 || (form != null && form.unordered())) {
      traits |= Sighting.REGULAR;
    }
    return new Sighting(
        input,
        partition,
        form != null ? Digest.of(form.text()) : Digest.of(own == null ? bytes : own),
        Digest.of(bytes),
        shape == null ? 0 : Digest.of(shape),
        layout.names(),
        layout.whole(),
        split.ignored(),
        traits,
        needed == null ? null : KeyHeaders.pack(needed));
  }
}
