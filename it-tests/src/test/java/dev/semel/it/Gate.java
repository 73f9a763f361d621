package dev.semel.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.harness.Wait;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.producer.ProducerInterceptor;
import org.apache.kafka.clients.producer.ProducerRecord;

/** Holds the threads that reach it until the test opens it. */
public final class Gate {
  private final CountDownLatch reached = new CountDownLatch(1);
  private final CountDownLatch opened = new CountDownLatch(1);

  public void pass() {
    reached.countDown();
    Wait.unchecked(() -> opened.await(2, TimeUnit.MINUTES));
  }

  public void awaitReached() throws InterruptedException {
    assertThat(reached.await(1, TimeUnit.MINUTES)).as("the gate was reached").isTrue();
  }

  public void open() {
    opened.countDown();
  }

  /** Returns settings that put this gate before the sending of a record with the given value. */
  public Object[] beforeSending(String value, Object... moreSettings) {
    Object[] own = {
      "producer.interceptor.classes", Interceptor.class.getName(),
      "custom.gate", this,
      "custom.gate.value", value
    };
    Object[] all = Arrays.copyOf(own, own.length + moreSettings.length);
    System.arraycopy(moreSettings, 0, all, own.length, moreSettings.length);
    return all;
  }

  /** Runs on the commit thread, in the middle of an epoch. */
  public static final class Interceptor implements ProducerInterceptor<byte[], byte[]> {
    private Gate gate;
    private String value;

    @Override
    public void configure(Map<String, ?> settings) {
      gate = (Gate) settings.get("gate");
      value = (String) settings.get("gate.value");
    }

    @Override
    public ProducerRecord<byte[], byte[]> onSend(ProducerRecord<byte[], byte[]> record) {
      if (record.value() != null && TestKafka.text(record.value()).equals(value)) {
        gate.pass();
      }
      return record;
    }

    @Override
    public void close() {}
  }
}
