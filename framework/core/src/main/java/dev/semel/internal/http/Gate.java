package dev.semel.internal.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.SemelException;
import java.security.MessageDigest;
import java.util.Base64;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Decides who may have more than health. */
final class Gate {
  private static final Pattern LOCAL_HOST =
      Pattern.compile(
          "(localhost|127(\\.\\d{1,3}){3}|\\[[0:]*:1])(:\\d{1,5})?", Pattern.CASE_INSENSITIVE);

  private final byte[] token;
  private final boolean loopback;

  Gate(String token, boolean loopback) {
    if (!token.matches("[!-~]*")) {
      throw new SemelException(
          "The setting http.token may have only printable ASCII, and no spaces.");
    }
    this.token = token.getBytes(UTF_8);
    this.loopback = loopback;
  }

  /** Returns null if the request may pass. */
  @Nullable Response refusal(@Nullable String authorization, @Nullable String host) {
    if (token.length > 0) {
      return MessageDigest.isEqual(token, tokenIn(authorization))
          ? null
          : Response.error(401, "Give the token after Authorization: Bearer, or as the password.");
    }
    if (!loopback) {
      return Response.error(
          401,
          "Beyond loopback only health is served without a token. Set http.token on the instance.");
    }
    // A web page can have its own name resolve to loopback, but cannot change the name that it
    // sends.
    return host == null || LOCAL_HOST.matcher(host).matches()
        ? null
        : Response.error(403, "Without a token, only requests for localhost are served.");
  }

  private static byte[] tokenIn(@Nullable String authorization) {
    String[] words = Objects.requireNonNullElse(authorization, "").strip().split(" +", 2);
    if (words.length == 2 && words[0].equalsIgnoreCase("Bearer")) {
      return words[1].getBytes(UTF_8);
    }
    try {
      String login =
          words.length == 2 && words[0].equalsIgnoreCase("Basic")
              ? new String(Base64.getDecoder().decode(words[1]), UTF_8)
              : "";
      return login.substring(login.indexOf(':') + 1).getBytes(UTF_8);
    } catch (IllegalArgumentException e) {
      return new byte[0];
    }
  }
}
