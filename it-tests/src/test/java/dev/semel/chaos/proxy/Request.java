package dev.semel.chaos.proxy;

import java.nio.ByteBuffer;
import java.util.EnumSet;
import java.util.Set;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.AbstractRequest;
import org.apache.kafka.common.requests.AbstractResponse;
import org.apache.kafka.common.requests.RequestHeader;

/** One request on its way to a broker. Its client id starts with its worker's name and a dash. */
public final class Request {
  private final int broker;
  private final RequestHeader header;
  private final ByteBuffer body;

  Request(int broker, byte[] frame) {
    this.broker = broker;
    this.body = ByteBuffer.wrap(frame);
    this.header = RequestHeader.parse(body);
  }

  int broker() {
    return broker;
  }

  int correlationId() {
    return header.correlationId();
  }

  ApiKeys api() {
    return header.apiKey();
  }

  String clientId() {
    return header.clientId();
  }

  String worker() {
    return clientId().substring(0, Math.max(0, clientId().indexOf('-')));
  }

  AbstractRequest parse() {
    var bytes = new ByteBufferAccessor(body.duplicate());
    return AbstractRequest.parseRequest(api(), header.apiVersion(), bytes).request;
  }

  Set<Errors> errorsIn(byte[] reply) {
    Set<Errors> errors = EnumSet.noneOf(Errors.class);
    errors.addAll(
        AbstractResponse.parseResponse(ByteBuffer.wrap(reply), header).errorCounts().keySet());
    errors.remove(Errors.NONE);
    return errors;
  }
}
