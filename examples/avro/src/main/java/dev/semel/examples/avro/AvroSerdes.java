package dev.semel.examples.avro;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.message.BinaryMessageDecoder;
import org.apache.avro.message.BinaryMessageEncoder;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;

/**
 * Avro's single-object encoding, in which each value names its schema by a fingerprint. So it needs
 * no registry.
 */
final class AvroSerdes {
  private AvroSerdes() {}

  /**
   * Returns a thread-safe serde that writes the first schema, and reads the earlier ones as that.
   */
  static Serde<GenericRecord> of(Schema schema, Schema... earlier) {
    var encoder = new BinaryMessageEncoder<GenericRecord>(GenericData.get(), schema);
    var decoder = new BinaryMessageDecoder<GenericRecord>(GenericData.get(), schema);
    List.of(earlier).forEach(decoder::addSchema);
    return Serdes.serdeFrom(
        (topic, record) -> {
          ByteArrayOutputStream bytes = new ByteArrayOutputStream();
          try {
            encoder.encode(record, bytes);
          } catch (IOException e) {
            throw new SerializationException(e);
          }
          return bytes.toByteArray();
        },
        (topic, bytes) -> {
          try {
            return decoder.decode(bytes);
          } catch (IOException e) {
            throw new SerializationException(e);
          }
        });
  }
}
