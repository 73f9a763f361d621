package dev.semel.internal.settings;

import dev.semel.SemelException;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** Reads settings from environment variables. */
public final class EnvironmentSettings {
  /** Kubernetes sets these for each service, whose name may well be the prefix. */
  private static final Pattern SERVICE_LINK =
      Pattern.compile("(.*_)?(SERVICE_HOST|SERVICE_PORT(_.*)?|PORT(_\\d+_(TCP|UDP|SCTP)(_.*)?)?)");

  private EnvironmentSettings() {}

  /**
   * An empty variable counts as unset. In a name, {@code _} is a dot, {@code __} an underscore and
   * {@code ___} a hyphen.
   */
  public static Map<String, String> of(Map<String, String> environment, String given) {
    if (!given.matches("[A-Za-z]\\w*")) {
      throw new SemelException(
          "The prefix of environment variables must be a word such as LEDGER_.");
    }
    String prefix = given.endsWith("_") ? given : given + "_";
    Map<String, String> settings = new TreeMap<>();
    environment.forEach(
        (variable, value) -> {
          if (!variable.startsWith(prefix) || value.isEmpty()) {
            return;
          }
          String rest = variable.substring(prefix.length());
          String name =
              rest.toLowerCase(Locale.ROOT)
                  .replace('_', '.')
                  .replace("...", "-")
                  .replace("..", "_");
          if (Settings.exists(name)) {
            settings.put(name, value);
          } else if (!isServiceLink(name)) {
            throw new SemelException(
                "The environment variable %s names no setting. Did you mean %s%s?"
                    .formatted(
                        variable,
                        prefix,
                        Spelling.nearest(name, Settings.allNames())
                            .toUpperCase(Locale.ROOT)
                            .replace('.', '_')));
          }
        });
    return settings;
  }

  /**
   * Returns whether a name, with dots, is that of a variable that Kubernetes sets for a service.
   */
  public static boolean isServiceLink(String name) {
    return SERVICE_LINK.matcher(name.toUpperCase(Locale.ROOT).replace('.', '_')).matches();
  }
}
