package dev.semel.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/**
 * Gives the tests of a JUnit class a real broker. Put {@code @ExtendWith(BrokerExtension.class)} on
 * a top-level class, and take an {@link EmbeddedBroker} as a parameter. The broker starts when it
 * is first asked for, is shared by the class and those nested in it, and is deleted afterwards.
 */
public final class BrokerExtension implements ParameterResolver, AfterAllCallback {
  private static final ExtensionContext.Namespace NAMESPACE =
      ExtensionContext.Namespace.create(BrokerExtension.class);

  private record Started(EmbeddedBroker broker, Path directory) {}

  /** Creates the extension; JUnit does that. */
  public BrokerExtension() {}

  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    return parameter.getParameter().getType() == EmbeddedBroker.class;
  }

  @Override
  public synchronized Object resolveParameter(
      ParameterContext parameter, ExtensionContext context) {
    ExtensionContext.Store store = outermostClass(context).getStore(NAMESPACE);
    Started started = store.get(Started.class, Started.class);
    if (started == null) {
      try {
        Path directory = Files.createTempDirectory("semel-broker-");
        started = new Started(EmbeddedBroker.start(directory, 0, Map.of()), directory);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      store.put(Started.class, started);
    }
    return started.broker;
  }

  @Override
  public void afterAll(ExtensionContext context) throws IOException {
    // A store removes only what was put in its own context, so a nested class finds nothing.
    @Nullable Started started = context.getStore(NAMESPACE).remove(Started.class, Started.class);
    if (started != null) {
      started.broker.close();
      Utils.delete(started.directory.toFile());
    }
  }

  /** Returns the context of the top-level test class. */
  private static ExtensionContext outermostClass(ExtensionContext context) {
    ExtensionContext outermost = context;
    while (outermost.getParent().flatMap(ExtensionContext::getTestClass).isPresent()) {
      outermost = outermost.getParent().orElseThrow();
    }
    return outermost;
  }
}
