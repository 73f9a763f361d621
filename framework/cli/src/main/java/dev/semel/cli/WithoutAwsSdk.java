package dev.semel.cli;

import java.io.IOException;
import java.net.URL;
import java.util.Collections;
import java.util.Enumeration;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The command's class loader, less the AWS SDK that it has for snapshots. A topology jar may bring
 * its own, for its calls or to sign in to Kafka, and the SDK's modules work only in one version.
 */
final class WithoutAwsSdk extends ClassLoader {
  private static final Pattern HIDDEN =
      Pattern.compile("(META-INF/services/)?software[./]amazon[./]");

  WithoutAwsSdk(ClassLoader command) {
    super("semel-command", command);
  }

  private static boolean hides(String name) {
    return HIDDEN.matcher(name).lookingAt();
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    if (hides(name)) {
      throw new ClassNotFoundException(name);
    }
    return super.loadClass(name, resolve);
  }

  @Override
  public @Nullable URL getResource(String name) {
    return hides(name) ? null : super.getResource(name);
  }

  @Override
  public Enumeration<URL> getResources(String name) throws IOException {
    return hides(name) ? Collections.emptyEnumeration() : super.getResources(name);
  }
}
