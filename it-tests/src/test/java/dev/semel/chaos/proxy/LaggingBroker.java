package dev.semel.chaos.proxy;

import dev.semel.harness.Wait;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.DescribeTopicPartitionsResponseData;
import org.apache.kafka.common.message.DescribeTopicPartitionsResponseData.DescribeTopicPartitionsResponseTopic;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.protocol.MessageUtil;
import org.apache.kafka.common.requests.ResponseHeader;
import org.apache.kafka.common.utils.Utils;

/**
 * A port that leads to a broker, and describes one topic as a broker would that has not heard the
 * latest about it. Thread-safe.
 */
public final class LaggingBroker implements Rule, AutoCloseable {
  private final ServerSocket listener;
  private String topic = "";
  private Consumer<DescribeTopicPartitionsResponseTopic> outdate = described -> {};
  private int answersLeft;

  public LaggingBroker(int brokerPort) {
    InetAddress host = Wait.unchecked(() -> InetAddress.getAllByName(Proxy.HOST)[0]);
    listener = Wait.unchecked(() -> new ServerSocket(0, 200, host));
    Proxy.spawn(() -> accept(new InetSocketAddress(host, brokerPort)));
  }

  private void accept(InetSocketAddress target) {
    try {
      while (true) {
        Link link = new Link(listener.accept(), 1, List.of(this));
        Proxy.spawn(() -> link.run(target));
      }
    } catch (IOException e) {
      // The port was closed.
    }
  }

  public String address() {
    return Proxy.HOST + ":" + listener.getLocalPort();
  }

  /** Says so many times that the topic is unknown. */
  public void forget(String name, int answers) {
    lag(
        name,
        answers,
        described -> described.setErrorCode(Errors.UNKNOWN_TOPIC_OR_PARTITION.code()));
  }

  /** Says so many times that the topic has only its first partition. */
  public void shrink(String name, int answers) {
    lag(name, answers, described -> described.partitions().removeIf(p -> p.partitionIndex() > 0));
  }

  /** Gives so many times the id of an earlier topic of that name. */
  public void giveOldId(String name, int answers) {
    lag(name, answers, described -> described.setTopicId(new Uuid(7, 7)));
  }

  private synchronized void lag(
      String name, int answers, Consumer<DescribeTopicPartitionsResponseTopic> change) {
    topic = name;
    answersLeft = answers;
    outdate = change;
  }

  /** Returns how many outdated answers it has yet to give. */
  public synchronized int answersLeft() {
    return answersLeft;
  }

  /** An outdated answer is never the longer one, and clients ignore what follows its end. */
  @Override
  public synchronized boolean onReply(Request request, byte[] reply) {
    if (request.api() == ApiKeys.DESCRIBE_TOPIC_PARTITIONS && answersLeft > 0) {
      short version = request.parse().version();
      ByteBuffer frame = ByteBuffer.wrap(reply);
      ResponseHeader.parse(frame, request.api().responseHeaderVersion(version));
      int body = frame.position();
      var answer = new DescribeTopicPartitionsResponseData(new ByteBufferAccessor(frame), version);
      DescribeTopicPartitionsResponseTopic described = answer.topics().find(topic);
      if (described != null) {
        answersLeft--;
        outdate.accept(described);
        Arrays.fill(reply, body, reply.length, (byte) 0);
        frame.position(body).put(MessageUtil.toByteBufferAccessor(answer, version).buffer());
      }
    }
    return true;
  }

  @Override
  public void close() {
    Utils.closeQuietly(listener, "the port of a lagging broker");
  }
}
