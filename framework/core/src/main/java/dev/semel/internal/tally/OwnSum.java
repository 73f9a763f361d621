package dev.semel.internal.tally;

import static java.util.Objects.requireNonNull;

import dev.semel.internal.state.ByteReader;
import dev.semel.internal.state.ByteWriter;
import dev.semel.internal.state.Immutability;
import dev.semel.internal.state.ValueCodec;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;

/** A sum by the author's functions. Each argument that they get is a copy of their own. */
final class OwnSum extends Sum<Object> {
  private final ValueCodec codec;
  private final BinaryOperator<Object> plus;
  private final UnaryOperator<Object> negate;

  OwnSum(ValueCodec codec, BinaryOperator<Object> plus, UnaryOperator<Object> negate) {
    this.codec = codec;
    this.plus = plus;
    this.negate = negate;
  }

  @Override
  Object zero() {
    return codec.fresh();
  }

  @Override
  public void share(Object input, byte[] rowKey, ByteWriter share) {
    write(input, share);
  }

  /** A difference may collect entries, as a map of counts does. */
  @Override
  public boolean grows() {
    return true;
  }

  @Override
  Object foldInto(Object difference, ByteReader share, boolean comes) {
    Object own = readTotal(share);
    return plus(
        difference,
        comes ? own : requireNonNull(negate.apply(own), "The aggregate's negate returned null"));
  }

  @Override
  Object plus(Object total, Object more) {
    return requireNonNull(plus.apply(total, more), "The aggregate's plus returned null");
  }

  @Override
  void write(Object sum, ByteWriter out) {
    out.putBytes(codec.encode(sum));
  }

  @Override
  public Object readTotal(ByteReader in) {
    return codec.decode(in.requireBytes());
  }

  @Override
  Object resultOf(Object total) {
    return Immutability.holdsForObject(total) ? total : codec.decode(codec.encode(total));
  }
}
