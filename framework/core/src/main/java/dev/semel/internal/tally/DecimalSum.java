package dev.semel.internal.tally;

import dev.semel.internal.aggregate.Decimals;
import dev.semel.internal.state.ByteReader;
import dev.semel.internal.state.ByteWriter;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * An exact sum of decimals. It counts them by scale, so that its own is that of the rows that are
 * there, whichever have come and gone.
 */
final class DecimalSum extends Sum<DecimalSum.Scaled> {
  static final class Scaled {
    final NavigableMap<Integer, Long> scales = new TreeMap<>();
    BigDecimal sum = BigDecimal.ZERO;

    void count(int scale, long more) {
      scales.merge(scale, more, (before, added) -> before + added == 0 ? null : before + added);
    }
  }

  @Override
  Scaled zero() {
    return new Scaled();
  }

  @Override
  public void share(Object input, byte[] rowKey, ByteWriter share) {
    put(Decimals.checked((BigDecimal) input), share);
  }

  private static void put(BigDecimal number, ByteWriter out) {
    out.putNumber(number.scale()).putBytes(number.unscaledValue().toByteArray());
  }

  private static BigDecimal get(ByteReader in) {
    int scale = in.getInt();
    return new BigDecimal(new BigInteger(in.requireBytes()), scale);
  }

  @Override
  Scaled foldInto(Scaled difference, ByteReader share, boolean comes) {
    BigDecimal number = get(share);
    difference.sum = comes ? difference.sum.add(number) : difference.sum.subtract(number);
    difference.count(Math.max(0, number.scale()), comes ? 1 : -1);
    return difference;
  }

  @Override
  Scaled plus(Scaled total, Scaled more) {
    more.scales.forEach(total::count);
    total.sum =
        total.sum.add(more.sum).setScale(total.scales.isEmpty() ? 0 : total.scales.lastKey());
    return total;
  }

  @Override
  void write(Scaled sum, ByteWriter out) {
    put(sum.sum, out);
    out.putNumber(sum.scales.size());
    sum.scales.forEach((scale, count) -> out.putNumber(scale).putNumber(count));
  }

  @Override
  public Scaled readTotal(ByteReader in) {
    Scaled sum = new Scaled();
    sum.sum = get(in);
    for (int left = in.getInt(); left > 0; left--) {
      sum.scales.put(in.getInt(), in.getNumber());
    }
    return sum;
  }

  @Override
  Object resultOf(Scaled total) {
    return total.sum;
  }
}
