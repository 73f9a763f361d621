package dev.semel.internal.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.Base64;
import java.util.Optional;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import javax.crypto.Mac;
import javax.crypto.SecretKey;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * Encrypts the requests to one instance, and its replies, so that {@code http.token} itself is
 * never sent. Whoever else listens at the instance's address can read neither, even if it passes a
 * request on or repeats it, and can make no reply that is accepted. Thread-safe.
 *
 * <p>The key is an HMAC of the instance's name under the token. It is salted with an id that only
 * the cluster's clients know, so that a stranger cannot try out tokens on what it has been sent.
 * Each message is a random nonce and then AES-GCM. A reply is bound to its request.
 */
public final class PeerSeal {
  /** The path of every sealed request. The real one is sealed in its {@code Authorization}. */
  public static final String PATH = "/peer/sealed";

  private static final String SCHEME = "Semel ";
  private static final int NONCE_BYTES = 12;
  private static final int TAG_BYTES = 16;
  private static final SecureRandom RANDOM = new SecureRandom();

  private final SecretKey key;

  PeerSeal(String token, String salt, String instanceName) {
    try {
      Mac mac = Mac.getInstance("HmacSHA256");
      mac.init(new SecretKeySpec(token.getBytes(UTF_8), "HmacSHA256"));
      key = new SecretKeySpec(mac.doFinal((salt + " " + instanceName).getBytes(UTF_8)), "AES");
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("This JVM has no HMAC.", e);
    }
  }

  /** Returns the {@code Authorization} of a request for a path and query. */
  String sealRequest(String target) {
    return SCHEME + Base64.getEncoder().encodeToString(seal(target.getBytes(UTF_8), ""));
  }

  /** Returns the path and query, or nothing if the sender does not know the token. */
  public Optional<String> openRequest(String authorization) {
    try {
      return authorization.startsWith(SCHEME)
          ? open(Base64.getDecoder().decode(authorization.substring(SCHEME.length())), "")
              .map(target -> new String(target, UTF_8))
          : Optional.empty();
    } catch (IllegalArgumentException e) {
      return Optional.empty();
    }
  }

  public byte[] sealReply(String authorization, int status, byte[] body) {
    return seal(
        ByteBuffer.allocate(Integer.BYTES + body.length).putInt(status).put(body).array(),
        authorization);
  }

  /** Returns nothing unless the instance itself has answered this very request. */
  Optional<Peers.Reply> openReply(String authorization, byte[] sealed) {
    return open(sealed, authorization)
        .map(
            plain ->
                new Peers.Reply(
                    ByteBuffer.wrap(plain).getInt(),
                    Arrays.copyOfRange(plain, Integer.BYTES, plain.length)));
  }

  private byte[] seal(byte[] plain, String boundTo) {
    byte[] nonce = new byte[NONCE_BYTES];
    RANDOM.nextBytes(nonce);
    try {
      byte[] secret = cipher(Cipher.ENCRYPT_MODE, nonce, boundTo).doFinal(plain);
      return ByteBuffer.allocate(NONCE_BYTES + secret.length).put(nonce).put(secret).array();
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("This JVM has no AES-GCM.", e);
    }
  }

  private Optional<byte[]> open(byte[] sealed, String boundTo) {
    if (sealed.length < NONCE_BYTES + TAG_BYTES) {
      return Optional.empty();
    }
    try {
      return Optional.of(
          cipher(Cipher.DECRYPT_MODE, sealed, boundTo)
              .doFinal(sealed, NONCE_BYTES, sealed.length - NONCE_BYTES));
    } catch (AEADBadTagException e) {
      return Optional.empty();
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("This JVM has no AES-GCM.", e);
    }
  }

  /** The nonce is the start of {@code message}. */
  private Cipher cipher(int mode, byte[] message, String boundTo) throws GeneralSecurityException {
    Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
    cipher.init(mode, key, new GCMParameterSpec(Byte.SIZE * TAG_BYTES, message, 0, NONCE_BYTES));
    cipher.updateAAD(boundTo.getBytes(UTF_8));
    return cipher;
  }
}
