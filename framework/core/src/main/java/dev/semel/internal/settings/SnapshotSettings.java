package dev.semel.internal.settings;

import dev.semel.SemelException;
import java.net.URI;
import java.net.URISyntaxException;
import org.apache.kafka.common.config.types.Password;

/** The settings that begin with {@code state.snapshots}. A text that was not given is empty. */
public record SnapshotSettings(
    URI uri,
    long intervalMillis,
    long maxBytesPerSecond,
    String endpoint,
    String region,
    String accessKey,
    Password secretKey) {

  /** An error does not quote the text, which may have a password. */
  public static URI parse(String setting, String text) {
    try {
      URI uri = new URI(text.replace(" ", "%20"));
      if (String.valueOf(uri.getRawAuthority()).contains("@")
          || uri.getRawQuery() != null
          || uri.getRawFragment() != null) {
        throw new SemelException(
            "The setting %s may have neither a user, a query nor a fragment.".formatted(setting));
      }
      return uri;
    } catch (URISyntaxException e) {
      throw new SemelException("The setting %s is no URI: %s.".formatted(setting, e.getReason()));
    }
  }
}
