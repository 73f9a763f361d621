package dev.semel.internal.admin;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.semel.internal.control.Registry;
import dev.semel.internal.settings.Identity;
import java.io.IOException;
import java.io.InputStream;
import java.net.Authenticator;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Asks a pipeline's instances, at the addresses that they have put in its control topic.
 * Thread-safe.
 */
public final class Peers {
  public static final String NAME_HEADER = "Semel-Instance";

  private static final Duration TIMEOUT = Duration.ofSeconds(3);
  private static final int MAX_REPLY_BYTES = 16 << 20;
  private static final Authenticator NO_LOGIN = new Authenticator() {};
  private static final ObjectMapper JSON =
      new ObjectMapper().disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

  /** An instance's answer. */
  @SuppressWarnings("ArrayRecordComponent") // No one compares them.
  public record Reply(int status, byte[] body) {}

  private final Registry registry;
  private final String token;
  private final String salt;

  public Peers(Registry registry, String token) {
    this.registry = registry;
    this.token = token;
    this.salt = token.isEmpty() ? "" : registry.salt();
  }

  /** Returns what guards the requests to an instance, or null if there is no token. */
  public @Nullable PeerSeal sealFor(String instance) {
    return token.isEmpty()
        ? null
        : new PeerSeal(token, salt, nameOf(registry.pipeline(), instance));
  }

  /** Returns nothing if the instance has no address, or something else than it answers there. */
  public Optional<Reply> ask(String instance, String pathAndQuery) {
    PeerSeal seal = sealFor(instance);
    if (seal == null) {
      return send(instance, pathAndQuery, null);
    }
    String authorization = seal.sealRequest(pathAndQuery);
    return send(instance, PeerSeal.PATH, authorization)
        .flatMap(reply -> seal.openReply(authorization, reply.body));
  }

  private Optional<Reply> send(String instance, String target, @Nullable String authorization) {
    String address = registry.addressOf(instance).orElse(null);
    if (address == null) {
      return Optional.empty();
    }
    try {
      HttpURLConnection request =
          (HttpURLConnection)
              URI.create("http://" + address + target).toURL().openConnection(Proxy.NO_PROXY);
      request.setConnectTimeout((int) TIMEOUT.toMillis());
      request.setReadTimeout((int) TIMEOUT.toMillis());
      request.setInstanceFollowRedirects(false);
      // Or a challenge would get whatever login the program has given the JVM.
      request.setAuthenticator(NO_LOGIN);
      if (authorization != null) {
        request.setRequestProperty("Authorization", authorization);
      }
      int status = request.getResponseCode();
      try (InputStream body = status < 400 ? request.getInputStream() : request.getErrorStream()) {
        return nameOf(registry.pipeline(), instance).equals(request.getHeaderField(NAME_HEADER))
                && body != null
            ? Optional.of(new Reply(status, body.readNBytes(MAX_REPLY_BYTES)))
            : Optional.empty();
      }
    } catch (IOException | IllegalArgumentException e) {
      return Optional.empty();
    }
  }

  /**
   * Returns what an instance puts in {@link #NAME_HEADER}. A loopback address may lead to another
   * machine's.
   */
  public static String nameOf(String pipeline, String instance) {
    return pipeline + "/" + instance;
  }

  /**
   * Returns the status of those members' instances that serve HTTP. One that does not answer has a
   * hold that says so.
   */
  public List<InstanceStatus> statusOf(Collection<String> members) {
    List<InstanceStatus> found = new ArrayList<>();
    for (String instance : members.stream().map(Identity::instanceOf).distinct().toList()) {
      Reply reply = ask(instance, "/peer/status").orElse(null);
      try {
        if (reply != null && reply.status == 200) {
          found.add(JSON.readValue(reply.body, InstanceStatus.class));
          continue;
        }
      } catch (IOException e) {
        // It counts as not answering.
      }
      registry
          .addressOf(instance)
          .ifPresent(
              address ->
                  found.add(
                      new InstanceStatus(
                          instance,
                          false,
                          List.of(),
                          List.of(
                              "The instance %s gives no answer at %s. It may be down. If it is not, check http.advertised and http.token."
                                  .formatted(instance, address)))));
    }
    return found;
  }
}
