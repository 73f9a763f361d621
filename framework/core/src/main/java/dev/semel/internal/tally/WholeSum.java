package dev.semel.internal.tally;

import dev.semel.internal.state.ByteReader;
import dev.semel.internal.state.ByteWriter;
import java.math.BigInteger;

/** A sum of whole numbers. It is kept as a long that may wrap, and how often that has. */
final class WholeSum extends Sum<WholeSum.Wide> {
  static final class Wide {
    long low;
    long wraps;

    void add(long number) {
      long sum = low + number;
      if (((low ^ sum) & (number ^ sum)) < 0) {
        wraps += Long.signum(number);
      }
      low = sum;
    }
  }

  @Override
  Wide zero() {
    return new Wide();
  }

  @Override
  public void share(Object input, byte[] rowKey, ByteWriter share) {
    share.putNumber((Long) input);
  }

  @Override
  Wide foldInto(Wide difference, ByteReader share, boolean comes) {
    long number = share.getNumber();
    difference.add(comes ? number : ~number);
    difference.add(comes ? 0 : 1); // The least long has no negative.
    return difference;
  }

  @Override
  Wide plus(Wide total, Wide more) {
    total.add(more.low);
    total.wraps += more.wraps;
    return total;
  }

  @Override
  void write(Wide sum, ByteWriter out) {
    out.putNumber(sum.low).putNumber(sum.wraps);
  }

  @Override
  public Wide readTotal(ByteReader in) {
    Wide sum = new Wide();
    sum.low = in.getNumber();
    sum.wraps = in.getNumber();
    return sum;
  }

  @Override
  Object resultOf(Wide total) {
    return total.wraps == 0
        ? (Object) total.low
        : BigInteger.valueOf(total.wraps).shiftLeft(Long.SIZE).add(BigInteger.valueOf(total.low));
  }
}
