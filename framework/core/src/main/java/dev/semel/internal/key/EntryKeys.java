package dev.semel.internal.key;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.failure.SerdeCalls;
import dev.semel.internal.model.Fault;
import dev.semel.internal.model.PackedBytes;
import dev.semel.internal.model.Rejection;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.serialization.Serde;
import org.jspecify.annotations.Nullable;

/**
 * Turns the keys of a map state into subkeys and back.
 *
 * <p>A subkey is the serde's bytes, unless those do not identify the key: it holds a set or a map,
 * or needs headers to be read. It is then <em>framed</em>: a mark, a name that all equal keys have,
 * the headers and the bytes. The entry is found by a scan of the mark and the name.
 */
public final class EntryKeys {
  private static final byte[] MARK = {-1, -1, 'f', 'r', 'a', 'm', 'e', 1};
  private static final Headers NONE = new RecordHeaders();

  /**
   * Where an entry is.
   *
   * @param bare the serde's bytes, if it can make any without headers. An entry under them is the
   *     key's, even if the key has a frame
   * @param frame null for a key that needs none
   */
  @SuppressWarnings("ArrayRecordComponent") // No one compares them.
  public record Address(byte @Nullable [] bare, @Nullable Frame frame) {}

  /** The subkey for a new entry, which starts with {@code prefix} as that of any equal key does. */
  @SuppressWarnings("ArrayRecordComponent") // No one compares them.
  public record Frame(byte[] prefix, byte[] subkey) {}

  private final KeyCodec codec;
  private final String subject;
  private @Nullable Boolean typeInHeader;

  /** {@code topic} is what the serde is told. */
  public EntryKeys(String state, String topic, Serde<?> serde) {
    this.codec = new KeyCodec(topic, serde);
    this.subject = "a key of the map state '" + state + "'";
  }

  /** Returns whether keys are equal just when their bytes are. */
  public boolean plain() {
    return codec.plain();
  }

  public Address addressOf(Object key) {
    if (codec.plain()) {
      byte[] bytes = encode(key, NONE);
      codec.checkReadsBack(subject, key, NONE, bytes);
      return new Address(bytes, null);
    }
    byte[] bare = bare(key);
    Object read =
        bare == null || namesTypeInHeader(key) ? null : codec.tryDecode(KeyCodec.NO_HEADERS, bare);
    if (bare != null && read != null && KeyForm.same(key, read)) {
      return new Address(bare, frameOf(read, KeyCodec.NO_HEADERS, bare));
    }
    Headers headers = new RecordHeaders();
    byte[] bytes = encode(key, headers);
    codec.checkReadsBack(subject, key, headers, bytes);
    Header[] added = headers.toArray();
    Frame frame = frameOf(codec.decode(added, bytes), added, bytes);
    return frame == null ? new Address(bytes, null) : new Address(bare, frame);
  }

  private boolean namesTypeInHeader(Object key) {
    if (typeInHeader == null) {
      Headers headers = new RecordHeaders();
      if (codec.takesHeaders()) {
        var unused = encode(key, headers);
      }
      typeInHeader = headers.lastHeader(KeyHeaders.REMEMBERED) != null;
    }
    return typeInHeader;
  }

  private byte @Nullable [] bare(Object key) {
    try {
      return SerdeCalls.serialize(codec.serializer(), codec.topic, null, key);
    } catch (Fault e) {
      throw e;
    } catch (RuntimeException e) {
      return null; // It may insist on headers. If not, the next try reports the failure.
    }
  }

  private byte[] encode(Object key, Headers headers) {
    try {
      return requireNonNull(SerdeCalls.serialize(codec.serializer(), codec.topic, headers, key));
    } catch (Fault e) {
      throw e;
    } catch (RuntimeException e) {
      throw new Rejection(subject + " cannot be encoded", e);
    }
  }

  private @Nullable Frame frameOf(Object read, Header[] headers, byte[] bytes) {
    KeyForm form = codec.formOf(read, headers, bytes);
    byte[] name;
    if (form != null && form.unordered()) {
      name = Texts.losslessBytes(form.text());
    } else if (headers.length > 0 || framed(bytes)) {
      name = bytes;
    } else {
      return null;
    }
    // As in a stored key, this keeps the order of names, and none is a prefix of another.
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    out.writeBytes(MARK);
    for (byte b : name) {
      out.write(b);
      if (b == 0) {
        out.write(0xFF);
      }
    }
    out.write(0);
    out.write(1);
    byte[] prefix = out.toByteArray();
    ByteBuffer subkey =
        ByteBuffer.allocate(prefix.length + PackedBytes.size(headers) + bytes.length);
    PackedBytes.put(subkey.put(prefix), headers);
    return new Frame(prefix, PackedBytes.rest(subkey.put(bytes).flip()));
  }

  private boolean framed(byte[] subkey) {
    return !codec.plain() && startsWith(subkey, MARK);
  }

  private static boolean startsWith(byte[] bytes, byte[] prefix) {
    return bytes.length >= prefix.length
        && Arrays.equals(bytes, 0, prefix.length, prefix, 0, prefix.length);
  }

  /** Returns whether a subkey that starts with the key's prefix is that key's. */
  public boolean isOf(byte[] subkey, Object key) {
    return KeyForm.same(key, decode(subkey));
  }

  public Object decode(byte[] subkey) {
    try {
      if (!framed(subkey)) {
        return requireNonNull(
            SerdeCalls.deserialize(codec.serde.deserializer(), codec.topic, null, subkey));
      }
      int at = MARK.length;
      while (subkey[at] != 0 || subkey[at + 1] != 1) {
        at += subkey[at] == 0 ? 2 : 1;
      }
      ByteBuffer rest = ByteBuffer.wrap(subkey).position(at + 2);
      return codec.decode(PackedBytes.getHeaders(rest), PackedBytes.rest(rest));
    } catch (Fault e) {
      throw e;
    } catch (RuntimeException e) {
      throw new Rejection(subject + " cannot be decoded", e).within(Rejection.Scope.NO_POLICY);
    }
  }

  /** Returns whether a stored entry would still be found by its key. */
  public boolean wouldFind(byte[] subkey) {
    Object key;
    Address address;
    try {
      key = decode(subkey);
      address = addressOf(key);
    } catch (Rejection e) {
      // Without a frame, the key of a serde that needs headers can be looked up but not read.
      return codec.takesHeaders() && !framed(subkey);
    }
    if (framed(subkey)) {
      return address.frame != null && startsWith(subkey, address.frame.prefix);
    }
    return Arrays.equals(address.bare, subkey) || codec.wouldWrite(key, subkey);
  }
}
