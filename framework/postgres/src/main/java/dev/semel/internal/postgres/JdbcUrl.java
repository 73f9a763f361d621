package dev.semel.internal.postgres;

import dev.semel.SemelException;
import java.util.Map;
import java.util.Properties;
import java.util.regex.Pattern;
import javax.sql.DataSource;
import org.postgresql.Driver;
import org.postgresql.PGProperty;
import org.postgresql.ds.PGSimpleDataSource;

/** Makes a source of connections of a URL, so that no message or log has the URL's password. */
public final class JdbcUrl {
  private static final String LOGIN_TIMEOUT_SECONDS = "10";

  /**
   * The driver logs a URL that it cannot parse. So it gets none with anything else before the
   * query.
   */
  private static final Pattern SAFE =
      Pattern.compile(
          "jdbc:postgresql:(//HOST(,HOST)*/)?[^/?@=;&:]*(\\?.*)?"
              .replace("HOST", "([\\w.-]*|\\[[\\w:.%]+])(:[1-9]\\d{0,4})?"));

  private JdbcUrl() {}

  public static DataSource dataSource(String url) {
    Properties parsed = SAFE.matcher(url).matches() ? Driver.parseURL(url, null) : null;
    if (parsed == null) {
      throw new SemelException(
          "The database's URL is not of the form jdbc:postgresql://HOST:PORT/DATABASE?user=USER&password=PASSWORD,"
              + " with percent escapes in the last three.");
    }
    PGSimpleDataSource source = new PGSimpleDataSource();
    source.setUrl(url);
    Map.of(
            PGProperty.LOGIN_TIMEOUT,
            LOGIN_TIMEOUT_SECONDS,
            PGProperty.APPLICATION_NAME,
            "semel",
            PGProperty.SOCKET_FACTORY,
            LingeringSockets.class.getName(),
            // Or after a failover it would connect to the standby for ever.
            PGProperty.TARGET_SERVER_TYPE,
            source.getServerNames().length > 1 ? "primary" : "any")
        .forEach(
            (property, usual) -> {
              if (!parsed.containsKey(property.getName())) {
                source.setProperty(property, usual);
              }
            });
    return source;
  }
}
