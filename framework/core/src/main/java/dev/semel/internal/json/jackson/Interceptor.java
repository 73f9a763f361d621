package dev.semel.internal.json.jackson;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.deser.std.DelegatingDeserializer;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** One of Jackson's deserializers, with a function around its reading. */
public final class Interceptor extends DelegatingDeserializer {
  private static final long serialVersionUID = 1L;

  public interface Around {
    @Nullable Object read(
        JsonDeserializer<?> inner, JsonParser parser, DeserializationContext context)
        throws IOException;
  }

  public final transient Around around;

  public Interceptor(JsonDeserializer<?> inner, Around around) {
    super(inner);
    this.around = around;
  }

  /** A deserializer of the author's own knows best what its input means. */
  public static boolean isJacksons(Object deserializer) {
    return deserializer.getClass().getName().startsWith("com.fasterxml.jackson.");
  }

  @Override
  public @Nullable Object deserialize(JsonParser parser, DeserializationContext context)
      throws IOException {
    return around.read(_delegatee, parser, context);
  }

  @Override
  protected JsonDeserializer<?> newDelegatingInstance(JsonDeserializer<?> inner) {
    return new Interceptor(inner, around);
  }
}
