package dev.semel.chaos.proxy;

import java.nio.ByteBuffer;
import java.util.Map;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ByteBufferAccessor;

/** Has a broker offer only those versions of its requests that have no topic ids. */
final class NoTopicIds implements Rule {
  private static final Map<Short, Integer> LAST_WITHOUT_IDS =
      Map.of(
          ApiKeys.METADATA.id, 9,
          ApiKeys.PRODUCE.id, 12,
          ApiKeys.FETCH.id, 12,
          ApiKeys.OFFSET_COMMIT.id, 9,
          ApiKeys.OFFSET_FETCH.id, 9,
          ApiKeys.TXN_OFFSET_COMMIT.id, 5);

  private static final short NO_SUCH_API = Short.MAX_VALUE;

  /** A key, the least and the greatest version, and an empty list of tags. */
  private static final int BYTES_PER_API = 7;

  @Override
  public boolean onReply(Request request, byte[] reply) {
    if (request.api() == ApiKeys.API_VERSIONS) {
      ByteBuffer body = ByteBuffer.wrap(reply).position(Integer.BYTES + Short.BYTES);
      int apis = new ByteBufferAccessor(body).readUnsignedVarint() - 1;
      for (int i = 0; i < apis; i++) {
        int at = body.position() + i * BYTES_PER_API;
        Integer last = LAST_WITHOUT_IDS.get(body.getShort(at));
        if (last != null) {
          body.putShort(at + 2 * Short.BYTES, last.shortValue());
        } else if (body.getShort(at) == ApiKeys.DESCRIBE_TOPIC_PARTITIONS.id) {
          body.putShort(at, NO_SUCH_API);
        }
      }
    }
    return true;
  }
}
