package dev.semel.internal.key;

import dev.semel.internal.model.PackedBytes;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * The headers that a key serde has needed, such as the ids of schemas. A stored key has none of its
 * own, and is read with the oldest of these sets that the serde takes. A newer set therefore never
 * changes what a stored key means. Immutable.
 */
final class KeyHeaders {
  /** Apicurio's Protobuf serde remembers the last of these, and so only seems not to need it. */
  static final String REMEMBERED = "apicurio.key.msgType";

  private final List<Header[]> sets = new ArrayList<>();
  private final Set<String> names = new HashSet<>();

  KeyHeaders(Collection<String> packed) {
    for (String text : packed) {
      Header[] set = PackedBytes.getHeaders(ByteBuffer.wrap(Base64.getDecoder().decode(text)));
      sets.add(set);
      List.of(set).forEach(header -> names.add(header.key()));
    }
  }

  static String pack(Header[] headers) {
    ByteBuffer bytes = ByteBuffer.allocate(PackedBytes.size(headers));
    PackedBytes.put(bytes, headers);
    return Base64.getEncoder().encodeToString(PackedBytes.rest(bytes.flip()));
  }

  /** Returns those of a record's headers without which its key does not read the same. */
  static Header[] neededOf(KeyCodec codec, Object key, Header[] headers, byte[] bytes) {
    List<Header> needed = new ArrayList<>(List.of(headers));
    for (int i = needed.size() - 1; i >= 0; i--) {
      Header left = needed.remove(i);
      if (left.key().equals(REMEMBERED)
          || !KeyForm.same(key, codec.tryDecode(needed.toArray(Header[]::new), bytes))) {
        needed.add(i, left);
      }
    }
    return needed.toArray(Header[]::new);
  }

  boolean anyNeeded() {
    return !names.isEmpty();
  }

  /** Returns the set that these bytes are read with, or null if the serde takes none of them. */
  Header @Nullable [] setFor(KeyCodec codec, byte[] bytes) {
    for (Header[] set : sets) {
      if (codec.tryDecode(set, bytes) != null) {
        return set;
      }
    }
    return null;
  }

  /** Adds to a digest those of a record's headers that a key may depend on. */
  long digest(long start, Header[] headers) {
    long digest = start;
    for (int i = 0; i < headers.length && !names.isEmpty(); i++) {
      if (names.contains(headers[i].key()) && headers[i].value() != null) {
        digest = Digest.add(digest ^ Digest.of(headers[i].value()), i);
      }
    }
    return digest;
  }
}
