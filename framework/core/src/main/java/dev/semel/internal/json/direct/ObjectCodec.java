package dev.semel.internal.json.direct;

import org.jspecify.annotations.Nullable;

/**
 * A record or a class. A value of a subclass is declined, since Semel names its class.
 *
 * @param flat whether it is a record whose JSON is just its components, all of them immutable
 */
record ObjectCodec(Class<?> type, FieldReader reader, FieldWriter writer, boolean flat)
    implements Codec {
  @Override
  public @Nullable Object read(Scanner in) throws Throwable {
    return in.deeper() ? reader.read(in, true) : null;
  }

  @Override
  public boolean write(Object value, Output out) throws Throwable {
    int start = out.open();
    return start >= 0
        && value.getClass() == type
        && writer.write(value, out)
        && out.close(start, '{', '}');
  }
}
