package dev.semel.chaos.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.chaos.proxy.Proxy;
import dev.semel.harness.Wait;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.InitProducerIdRequestData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.requests.AbstractResponse;
import org.apache.kafka.common.requests.InitProducerIdRequest;
import org.apache.kafka.common.requests.InitProducerIdResponse;
import org.apache.kafka.common.requests.RequestHeader;
import org.apache.kafka.common.utils.Utils;

/** Ages a transactional id, by sending what thousands of restarts of its producer would. */
public final class ProducerEpochs {
  /** The last that a producer is given. The end of that transaction changes its producer id. */
  public static final int LAST = Short.MAX_VALUE - 1;

  private static final short VERSION = 4;
  private static final int IN_FLIGHT = 200;

  private ProducerEpochs() {}

  /** Meanwhile the id's part of the transaction log has one replica, which is many times faster. */
  public static void raise(Cluster cluster, String transactionalId, int epoch) {
    Wait.retrying(
        "a first epoch",
        () ->
            cluster
                .admin()
                .fenceProducers(List.of(transactionalId))
                .epochId(transactionalId)
                .get());
    Topics topics = cluster.topics();
    List<TopicPartition> log = topics.partitions("__transaction_state");
    TopicPartition partition = log.get(Utils.abs(transactionalId.hashCode()) % log.size());
    List<Integer> replicas = topics.replicas(partition);
    int coordinator = topics.leader(partition);
    topics.reassign(partition, List.of(coordinator));
    try {
      int port = cluster.node(coordinator).direct();
      Wait.unchecked(() -> initRepeatedly(port, transactionalId, epoch));
    } finally {
      topics.reassign(partition, replicas);
    }
    assertThat(cluster.transaction(transactionalId).producerEpoch()).isEqualTo(epoch);
  }

  private static int initRepeatedly(int port, String transactionalId, int target)
      throws IOException {
    var header = new RequestHeader(ApiKeys.INIT_PRODUCER_ID, VERSION, "ageing", 0);
    var data =
        new InitProducerIdRequestData()
            .setTransactionalId(transactionalId)
            .setTransactionTimeoutMs(60_000);
    byte[] request =
        Utils.toArray(
            new InitProducerIdRequest.Builder(data).build(VERSION).serializeWithHeader(header));
    byte[] frame =
        ByteBuffer.allocate(4 + request.length).putInt(request.length).put(request).array();
    try (var socket = new Socket(InetAddress.getAllByName(Proxy.HOST)[0], port)) {
      socket.setSoTimeout((int) Wait.LIMIT.toMillis());
      socket.setTcpNoDelay(true);
      var in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
      int epoch = 0;
      for (int sent = 0; epoch < target && sent < 2 * target; ) {
        int batch = sent == 0 ? 1 : Math.min(IN_FLIGHT, target - epoch);
        for (int i = 0; i < batch; i++) {
          socket.getOutputStream().write(frame);
        }
        for (int i = 0; i < batch; i++) {
          var reply =
              AbstractResponse.parseResponse(ByteBuffer.wrap(in.readNBytes(in.readInt())), header);
          epoch = Math.max(epoch, ((InitProducerIdResponse) reply).data().producerEpoch());
        }
        sent += batch;
      }
      return epoch;
    }
  }
}
