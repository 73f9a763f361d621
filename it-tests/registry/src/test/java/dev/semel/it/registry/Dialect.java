package dev.semel.it.registry;

import com.google.type.Date;
import com.google.type.Money;
import com.google.type.TimeOfDay;
import io.apicurio.registry.serde.avro.AvroKafkaDeserializer;
import io.apicurio.registry.serde.avro.AvroKafkaSerializer;
import io.apicurio.registry.serde.protobuf.ProtobufKafkaDeserializer;
import io.apicurio.registry.serde.protobuf.ProtobufKafkaSerializer;
import java.util.HashMap;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.Serializer;

/** Three schemas in Avro or in Protobuf, each with one number, and Apicurio's serdes for them. */
enum Dialect {
  AVRO,
  PROTOBUF;

  enum Role {
    KEY(0),
    AMOUNT(1),
    TOTAL(2);

    final int place;

    Role(int place) {
      this.place = place;
    }
  }

  Object make(Role role, int number) {
    if (this == AVRO) {
      // Each has the number in another place, so that no schema reads another's bytes rightly.
      var fields = SchemaBuilder.record(role.name()).fields();
      for (int i = 0; i < role.place; i++) {
        fields = fields.name("note" + i).type().stringType().stringDefault("x");
      }
      Schema kind = SchemaBuilder.enumeration("Kind").symbols("USUAL");
      Schema schema =
          fields.requiredInt("number").name("kind").type(kind).withDefault("USUAL").endRecord();
      return new GenericRecordBuilder(schema).set("number", number).build();
    }
    return switch (role) {
      case KEY -> Date.newBuilder().setYear(number).build();
      case AMOUNT -> Money.newBuilder().setUnits(number).build();
      case TOTAL -> TimeOfDay.newBuilder().setSeconds(number).build();
    };
  }

  static int numberIn(Object made) {
    if (made instanceof GenericRecord record) {
      return (Integer) record.get("number");
    }
    return made instanceof Date date
        ? date.getYear()
        : made instanceof Money money ? (int) money.getUnits() : ((TimeOfDay) made).getSeconds();
  }

  /** Returns a new one, which has no schema in its cache. */
  Serde<Object> serde(Role role, StandInRegistry registry, boolean idInHeaders) {
    return serde(role, registry, idInHeaders, false);
  }

  /** With {@code typeByHeader}, only a header tells Protobuf's reader the class. */
  @SuppressWarnings("unchecked")
  Serde<Object> serde(
      Role role, StandInRegistry registry, boolean idInHeaders, boolean typeByHeader) {
    Serializer<?> writer =
        this == AVRO ? new AvroKafkaSerializer<>() : new ProtobufKafkaSerializer<>();
    Deserializer<?> reader =
        this == AVRO ? new AvroKafkaDeserializer<>() : new ProtobufKafkaDeserializer<>();
    Map<String, Object> settings = new HashMap<>();
    settings.put("apicurio.registry.url", registry.url());
    settings.put("apicurio.registry.auto-register", true);
    settings.put("apicurio.registry.dereference-schema", true); // The stand-in keeps no references.
    settings.put("apicurio.registry.headers.enabled", idInHeaders);
    if (this == PROTOBUF && !typeByHeader) {
      settings.put(
          "apicurio.registry.deserializer."
              + (role == Role.KEY ? "key" : "value")
              + ".return-class",
          make(role, 0).getClass());
    }
    Serde<Object> serde =
        Serdes.serdeFrom((Serializer<Object>) writer, (Deserializer<Object>) reader);
    serde.configure(settings, role == Role.KEY);
    return serde;
  }
}
