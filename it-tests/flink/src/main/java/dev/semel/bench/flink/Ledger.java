package dev.semel.bench.flink;

import java.io.IOException;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple3;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamUtils;
import org.apache.flink.streaming.api.datastream.KeyedStream;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** The ledger: an account's new count and balance for every payment. */
public final class Ledger {
  /** The input's JSON. Flink needs a public type to do without Kryo. */
  public record Payment(String id, String account, long cents, String currency, String memo) {}

  /** The output's JSON. */
  public record Balance(String id, long count, long balance) {}

  /** An output and its key. */
  public record Posted(String account, Balance balance) {}

  private Ledger() {}

  static void describe(Kafka kafka) {
    DataStream<Tuple3<String, String, Long>> payments =
        kafka
            .read("input", Payment.class)
            .map(
                payment -> Tuple3.of(payment.account(), payment.id(), payment.cents()),
                Types.TUPLE(Types.STRING, Types.STRING, Types.LONG));
    // A lone subtask owns every key, so it needs no shuffle. Several do: Kafka's partitions are
    // not Flink's key groups.
    KeyedStream<Tuple3<String, String, Long>, String> byAccount =
        payments.getParallelism() == 1
            ? DataStreamUtils.reinterpretAsKeyedStream(payments, row -> row.f0, Types.STRING)
            : payments.keyBy(row -> row.f0, Types.STRING);
    kafka.write(
        byAccount.transform("post", TypeInformation.of(Posted.class), new Posting()),
        Balance.class,
        Posted::account,
        Posted::balance);
  }

  private static final class Posting
      extends CachingOperator<String, Tuple3<String, String, Long>, Posted> {
    private static final int COUNT = 0;
    private static final int BALANCE = 1;

    /** The cache sets the key when it goes to RocksDB, so no record need have it serialized. */
    @Override
    public void setKeyContextElement(StreamRecord<Tuple3<String, String, Long>> element) {}

    @Override
    public void processElement(StreamRecord<Tuple3<String, String, Long>> element)
        throws IOException {
      Tuple3<String, String, Long> payment = element.getValue();
      Entry entry = edit(payment.f0);
      if (entry.numbers.length == 0) {
        entry.numbers = new long[2];
      }
      long[] account = entry.numbers;
      account[COUNT]++;
      account[BALANCE] = Math.addExact(account[BALANCE], payment.f2);
      var balance = new Balance(payment.f1, account[COUNT], account[BALANCE]);
      output.collect(element.replace(new Posted(payment.f0, balance)));
    }
  }
}
