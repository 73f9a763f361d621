package dev.semel.bench.job;

import dev.semel.Flow;
import dev.semel.Json;
import dev.semel.OnFailure;
import dev.semel.Pipeline;
import dev.semel.Topic;
import dev.semel.bench.check.Check;
import dev.semel.bench.check.OutputCheck;
import dev.semel.bench.engine.Engine;
import dev.semel.bench.input.Booking;
import dev.semel.bench.input.Input;
import dev.semel.bench.input.Payment;
import dev.semel.bench.meter.Meter;
import dev.semel.bench.meter.ThroughputMeter;
import dev.semel.state.State;
import java.util.List;
import java.util.Objects;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.processor.api.ContextualFixedKeyProcessor;
import org.apache.kafka.streams.processor.api.FixedKeyProcessorContext;
import org.apache.kafka.streams.processor.api.FixedKeyProcessorSupplier;
import org.apache.kafka.streams.processor.api.FixedKeyRecord;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.StoreBuilder;
import org.apache.kafka.streams.state.Stores;

/** Keeps 10,000 accounts, and writes the new balance for every payment. */
public class LedgerJob implements PaymentJob {
  static final int ACCOUNTS = 10_000;
  private static final String STORE = "balance";

  record Account(long count, long balance) {
    static final Account EMPTY = new Account(0, 0);

    Account plus(Booking payment) {
      return new Account(count + 1, Math.addExact(balance, payment.amount()));
    }
  }

  public record Balance(String id, long count, long balance) {}

  @Override
  public String name() {
    return "ledger";
  }

  @Override
  public Meter meter(Length length) {
    return new ThroughputMeter(
        this, new Input(length.choose(2_000_000, 11_000_000), ACCOUNTS), 0.5);
  }

  @Override
  public Check check(Input input) {
    return OutputCheck.everyRecord(input, LedgerJob::balanceOf);
  }

  static String balanceOf(int index, long count, long sum) {
    return "{\"id\":\"p" + index + "\",\"count\":" + count + ",\"balance\":" + sum + "}";
  }

  @Override
  public void describe(Pipeline pipeline) {
    byAccount(pipeline.onFailure(OnFailure.deadLetter()))
        .mapWithState(
            State.json(STORE, Account.class, Account.EMPTY),
            (payment, account) -> {
              Account next = account.get().plus(payment);
              account.set(next);
              inspect(payment);
              return new Balance(payment.id(), next.count(), next.balance());
            })
        .write(Topic.json(OUTPUT, Balance.class));
  }

  Flow<String, ? extends Booking> byAccount(Pipeline pipeline) {
    return pipeline.read(Topic.json(INPUT, Payment.class));
  }

  KStream<String, ? extends Booking> byAccount(StreamsBuilder builder) {
    return builder.stream(INPUT, Consumed.with(Serdes.String(), Json.serde(Payment.class)));
  }

  /** Returns whether Kafka Streams is faster with its record cache. */
  boolean cached() {
    return true;
  }

  @Override
  public List<Engine> enginesOnRequest() {
    return name().equals("ledger") ? List.of(Engine.FLINK) : List.of();
  }

  /** May throw, once the payment is booked. */
  void inspect(Booking payment) {}

  /** The cache spares the store and the changelog all but one write per account and commit. */
  @Override
  public Topology topology() {
    StreamsBuilder builder = new StreamsBuilder();
    StoreBuilder<KeyValueStore<String, Account>> store =
        Stores.keyValueStoreBuilder(
            Stores.persistentKeyValueStore(STORE), Serdes.String(), Json.serde(Account.class));
    builder.addStateStore(cached() ? store.withCachingEnabled() : store);
    FixedKeyProcessorSupplier<String, Booking, Balance> posting = Posting::new;
    byAccount(builder)
        .processValues(posting, STORE)
        .to(OUTPUT, Produced.with(Serdes.String(), Json.serde(Balance.class)));
    return builder.build();
  }

  private static final class Posting extends ContextualFixedKeyProcessor<String, Booking, Balance> {
    @SuppressWarnings("NullAway.Init") // Kafka Streams calls init first.
    private KeyValueStore<String, Account> accounts;

    @Override
    public void init(FixedKeyProcessorContext<String, Balance> context) {
      super.init(context);
      accounts = context.getStateStore(STORE);
    }

    @Override
    public void process(FixedKeyRecord<String, Booking> record) {
      Booking payment = record.value();
      Account next =
          Objects.requireNonNullElse(accounts.get(record.key()), Account.EMPTY).plus(payment);
      accounts.put(record.key(), next);
      context().forward(record.withValue(new Balance(payment.id(), next.count(), next.balance())));
    }
  }
}
