package dev.semel.it.group;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Pipeline;
import dev.semel.PipelineProvider;
import dev.semel.Topic;
import dev.semel.examples.Ledger;
import dev.semel.harness.TopologyJar;
import dev.semel.harness.Wait;
import dev.semel.it.PipelineTest;
import dev.semel.it.ProcessTest;
import dev.semel.it.SemelProcess;
import dev.semel.it.TestKafka;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.producer.ProducerInterceptor;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * SIGTERM at the worst moments. The process exits whatever holds it up, and says what is committed.
 */
@Order(2)
class StopTest extends ProcessTest {
  private static final String COMMITTED = "Its last work is committed";
  private static final String NOT_COMMITTED = "last work is not known to be committed";

  @BeforeEach
  void createInput() {
    kafka.createTopic("payments", 1);
  }

  @Test
  void whileStarting() throws Exception {
    try (var silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        var process =
            SemelProcess.start(
                scratch,
                List.of(
                    "run",
                    "ledger",
                    "--state-dir=" + scratch.resolve("a"),
                    "--bootstrap-server=127.0.0.1:" + silent.getLocalPort(),
                    "--set=connect.timeout.ms=600000"))) {
      silent.setSoTimeout((int) Wait.LIMIT.toMillis());
      silent.accept().close();

      process.terminate();

      assertThat(process.awaitExit()).as(process.err()).isZero();
      assertThat(process.err()).contains("Stopped while starting");
    }
    sendPayments(100, 10);
    finishExactly();
  }

  @Test
  void underLoad() {
    sendPayments(100_000, 100);
    var process = run("ledger", "a");
    PipelineTest.eventually(() -> assertThat(kafka.committed("ledger")).isPositive());

    process.terminate();

    assertThat(process.awaitExit()).isZero();
    assertThat(process.err()).contains(COMMITTED);
    assertThat(kafka.group("ledger").members()).isEmpty();
    finishExactly();
  }

  @Test
  @Tag("chaos")
  void whileTheBrokerIsDownAndATransactionIsOpen() throws Exception {
    sendPayments(1_000, 100);
    Path jar = TopologyJar.of(scratch, SlowSends.class, Ledger.class);
    var process =
        run(
            "ledger",
            "a",
            "--jar",
            jar.toString(),
            "--set",
            "producer.interceptor.classes=" + SlowSends.class.getName());
    process.awaitLog(SlowSends.SENDING);
    int port = Integer.parseInt(kafka.servers().replaceAll(".*:", ""));
    kafka.close();

    process.terminate();

    try {
      assertThat(process.awaitExit()).isEqualTo(1);
      assertThat(process.err()).contains(NOT_COMMITTED);
    } finally {
      kafka = new TestKafka(scratch.resolve("kafka"), port, Map.of());
    }
    finishExactly();
  }

  @Test
  @Tag("chaos")
  void duringARestore() {
    sendPayments(100, 10);
    run("ledger", "other", "--to-end").succeeds();
    sendPayments(100, 10);
    // A restore must read past this open transaction, so it cannot end while the test holds it.
    try (var blocker = kafka.producer(Map.of("transactional.id", "blocker"))) {
      blocker.initTransactions();
      blocker.beginTransaction();
      Wait.get(blocker.send(new ProducerRecord<>("ledger--payments-changelog", "x", "x")));
      var process = run("ledger", "a");
      process.awaitLog("Restoring the task payments-0");

      process.terminate();

      assertThat(process.awaitExit()).isZero();
      assertThat(process.err()).contains(COMMITTED).doesNotContain("Restored");
      blocker.abortTransaction();
    }
    finishExactly();
  }

  @Test
  void withAHandlerThatNeverReturns() throws Exception {
    sendPayments(100, 10);
    var process = run("ledger", "a", "--jar", TopologyJar.of(scratch, Hanging.class).toString());
    process.awaitLog(Hanging.HANGING);

    process.terminate();

    assertThat(process.awaitExit()).isEqualTo(1);
    assertThat(process.err()).contains(NOT_COMMITTED);
    assertThat(kafka.group("ledger").members()).isEmpty();
    finishExactly();
  }

  private void finishExactly() {
    run("ledger", "a", "--to-end").succeeds();
    awaitExactBalances();
  }

  public static final class Hanging implements PipelineProvider {
    static final String HANGING = "The handler hangs";

    @Override
    public Pipeline pipeline() {
      Pipeline ledger = Pipeline.named("ledger");
      ledger
          .read(Topic.json("payments", Object.class))
          .map(
              payment -> {
                System.err.println(HANGING);
                new Semaphore(0).acquireUninterruptibly();
                return payment;
              });
      return ledger;
    }
  }

  /** Keeps the transaction open for a minute or so. */
  public static final class SlowSends implements ProducerInterceptor<byte[], byte[]> {
    static final String SENDING = "A record is being sent";

    @Override
    public ProducerRecord<byte[], byte[]> onSend(ProducerRecord<byte[], byte[]> record) {
      System.err.println(SENDING);
      LockSupport.parkNanos(50_000_000);
      return record;
    }

    @Override
    public void configure(Map<String, ?> settings) {}

    @Override
    public void close() {}
  }
}
