package dev.semel.internal.model;

import com.github.luben.zstd.ZstdOutputStreamNoFinalizer;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.zip.GZIPOutputStream;
import net.jpountz.lz4.LZ4FrameOutputStream;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;
import org.xerial.snappy.SnappyOutputStream;

/** Tells what a lone record takes under one of Kafka's codecs, at that codec's default level. */
final class CompressedSize {
  /** Kafka hands a codec its input in other pieces, so its result differs a little. */
  private static final int MARGIN_DIVISOR = 64;

  private CompressedSize() {}

  /** {@code codec} is a value of {@code compression.type}. An unknown one saves nothing. */
  static long of(String codec, byte @Nullable [] key, byte @Nullable [] value, Header[] headers) {
    ByteBuffer packedHeaders = ByteBuffer.allocate(PackedBytes.size(headers));
    PackedBytes.put(packedHeaders, headers);
    ByteArrayOutputStream compressed = new ByteArrayOutputStream();
    try (OutputStream out = wrap(codec, compressed)) {
      out.write(key == null ? new byte[0] : key);
      out.write(value == null ? new byte[0] : value);
      out.write(packedHeaders.array());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return (long) compressed.size() + compressed.size() / MARGIN_DIVISOR;
  }

  private static OutputStream wrap(String codec, OutputStream out) throws IOException {
    return switch (codec) {
      case "zstd" -> new ZstdOutputStreamNoFinalizer(out);
      case "gzip" -> new GZIPOutputStream(out);
      case "lz4" -> new LZ4FrameOutputStream(out, LZ4FrameOutputStream.BLOCKSIZE.SIZE_64KB);
      case "snappy" -> new SnappyOutputStream(out);
      default -> out;
    };
  }
}
