package dev.semel.bench.job;

import dev.semel.Json;
import dev.semel.Pipeline;
import dev.semel.Topic;
import dev.semel.bench.check.Check;
import dev.semel.bench.check.OutputCheck;
import dev.semel.bench.engine.Engine;
import dev.semel.bench.engine.StreamsRocksDb;
import dev.semel.bench.input.Input;
import dev.semel.bench.input.Payment;
import dev.semel.bench.meter.Meter;
import dev.semel.bench.meter.RecoveryMeter;
import dev.semel.bench.meter.RescaleMeter;
import dev.semel.bench.meter.SnapshotWatch;
import dev.semel.state.State;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.processor.api.ContextualFixedKeyProcessor;
import org.apache.kafka.streams.processor.api.FixedKeyProcessorSupplier;
import org.apache.kafka.streams.processor.api.FixedKeyRecord;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;
import org.jspecify.annotations.Nullable;

/**
 * The ledger with a kilobyte of state for each account, which does not compress: restored after a
 * lost disk, or rescaled.
 */
public final class LargeStateJob implements PaymentJob {
  /** What is measured, and on how many accounts. */
  public enum Kind {
    RESTORE("restore-5gb", 5_000_000),
    /** Semel without snapshots. */
    CHANGELOG("changelog-5gb", 5_000_000),
    SMALL_RESCALE("rescale-0.5gb", 500_000),
    RESCALE("rescale-5gb", 5_000_000);

    private final String job;
    private final int accounts;

    Kind(String job, int accounts) {
      this.job = job;
      this.accounts = accounts;
    }
  }

  private static final String STORE = "account";
  private static final int ACCOUNT_BYTES = 1_000;
  private static final int QUICK_DIVISOR = 25;
  private static final int RECORDS_PER_SECOND = 10_000;

  private final Kind kind;

  public LargeStateJob(Kind kind) {
    this.kind = kind;
  }

  @Override
  public String name() {
    return kind.job;
  }

  private RecoveryJob.Kind recovery() {
    return kind == Kind.RESTORE ? RecoveryJob.Kind.SNAPSHOT : RecoveryJob.Kind.LOST;
  }

  @Override
  public Meter meter(Length length) {
    int accounts = length.choose(kind.accounts / QUICK_DIVISOR, kind.accounts);
    return kind == Kind.RESCALE || kind == Kind.SMALL_RESCALE
        ? new RescaleMeter(this, accounts)
        : new RecoveryMeter(
            this,
            recovery(),
            accounts,
            RECORDS_PER_SECOND,
            length.choose(5, (int) SnapshotWatch.INTERVAL.toSeconds()),
            Duration.ofMinutes(15));
  }

  @Override
  public List<Engine> engines(Length length) {
    return kind == Kind.RESTORE
        ? List.of(Engine.KAFKA_STREAMS, Engine.SEMEL)
        : List.of(Engine.SEMEL);
  }

  @Override
  public Map<String, String> settings() {
    return RecoveryJob.settingsOf(recovery());
  }

  @Override
  public Map<String, String> semelSettings(Path directory) {
    return kind != Kind.RESTORE
        ? Map.of()
        : Map.of(
            "state.snapshots.uri", SnapshotWatch.directoryIn(directory).toUri().toString(),
            "state.snapshots.interval.ms", String.valueOf(SnapshotWatch.INTERVAL.toMillis()));
  }

  /** An account rarely comes twice in one commit, so RocksDB gets the whole budget. */
  @Override
  public Map<String, String> streamsSettings() {
    return RecoveryJob.forRestores(
        Map.of(
            StreamsConfig.STATESTORE_CACHE_MAX_BYTES_CONFIG, "0", StreamsRocksDb.SPILLING, "true"));
  }

  @Override
  public Check check(Input input) {
    return OutputCheck.everyRecord(input, LedgerJob::balanceOf);
  }

  /** An account is its count and its balance, and then noise. */
  private static byte[] plus(byte @Nullable [] account, Payment payment) {
    byte[] next;
    if (account == null || account.length == 0) {
      next = new byte[ACCOUNT_BYTES];
      new SplittableRandom(payment.id().hashCode()).nextBytes(next);
      Arrays.fill(next, 0, 2 * Long.BYTES, (byte) 0);
    } else {
      next = account.clone();
    }
    ByteBuffer fields = ByteBuffer.wrap(next);
    fields
        .putLong(0, fields.getLong(0) + 1)
        .putLong(Long.BYTES, fields.getLong(Long.BYTES) + payment.amount());
    return next;
  }

  private static LedgerJob.Balance balanceOf(byte[] account, Payment payment) {
    ByteBuffer fields = ByteBuffer.wrap(account);
    return new LedgerJob.Balance(payment.id(), fields.getLong(), fields.getLong());
  }

  @Override
  public void describe(Pipeline pipeline) {
    pipeline
        .read(Topic.json(INPUT, Payment.class))
        .mapWithState(
            State.value(STORE, Serdes.ByteArray(), new byte[0]),
            (payment, account) -> {
              byte[] next = plus(account.get(), payment);
              account.set(next);
              return balanceOf(next, payment);
            })
        .write(Topic.json(OUTPUT, LedgerJob.Balance.class));
  }

  @Override
  public Topology topology() {
    StreamsBuilder builder = new StreamsBuilder();
    builder.addStateStore(
        Stores.keyValueStoreBuilder(
            Stores.persistentKeyValueStore(STORE), Serdes.String(), Serdes.ByteArray()));
    FixedKeyProcessorSupplier<String, Payment, LedgerJob.Balance> posting = Posting::new;
    builder.stream(INPUT, Consumed.with(Serdes.String(), Json.serde(Payment.class)))
        .processValues(posting, STORE)
        .to(OUTPUT, Produced.with(Serdes.String(), Json.serde(LedgerJob.Balance.class)));
    return builder.build();
  }

  private static final class Posting
      extends ContextualFixedKeyProcessor<String, Payment, LedgerJob.Balance> {
    @Override
    public void process(FixedKeyRecord<String, Payment> record) {
      KeyValueStore<String, byte[]> accounts = context().getStateStore(STORE);
      byte[] next = plus(accounts.get(record.key()), record.value());
      accounts.put(record.key(), next);
      context().forward(record.withValue(balanceOf(next, record.value())));
    }
  }
}
