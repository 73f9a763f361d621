package dev.semel.chaos;

import dev.semel.chaos.cluster.Cluster;
import dev.semel.chaos.cluster.Flavor;
import dev.semel.chaos.history.History;
import dev.semel.chaos.rig.Protocol;
import dev.semel.chaos.rig.Rig;
import dev.semel.chaos.workload.Workload;
import dev.semel.harness.Directories;
import java.nio.file.Path;
import java.util.UUID;
import java.util.function.BiFunction;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.extension.TestExecutionExceptionHandler;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.opentest4j.TestAbortedException;

/** Gives a test a healthy cluster and a pipeline of its own, and keeps the logs if it fails. */
@Tag("integration")
@ResourceLock("the shared cluster")
abstract class ChaosTest {
  @RegisterExtension final Cleanup cleanup = new Cleanup();

  Cluster cluster;
  History history;
  Rig rig;

  private Path directory;

  void setUp(Flavor flavor, Protocol protocol) {
    history = setUp(flavor, protocol, History::new);
  }

  <W extends Workload> W setUp(
      Flavor flavor, Protocol protocol, BiFunction<Cluster, String, W> maker) {
    cluster = Cluster.shared(flavor);
    directory = Directories.create(Cluster.FILES, getClass().getSimpleName() + "-" + protocol);
    W workload = maker.apply(cluster, "job" + UUID.randomUUID().toString().substring(0, 8));
    rig = new Rig(cluster, protocol, workload, directory);
    return workload;
  }

  final class Cleanup implements TestExecutionExceptionHandler, AfterEachCallback {
    private boolean failed;

    @Override
    public void handleTestExecutionException(ExtensionContext context, Throwable failure)
        throws Throwable {
      if (rig == null || failure instanceof TestAbortedException) {
        throw failure;
      }
      failed = true;
      rig.note("FAILED " + context.getDisplayName() + ": " + failure);
      throw new AssertionError(
          "%s%nThe workers' logs are in %s, and the brokers' in %s."
              .formatted(failure.getMessage(), directory, cluster.logs()),
          failure);
    }

    @Override
    public void afterEach(ExtensionContext context) {
      if (rig != null) {
        rig.close();
        if (!failed) {
          Directories.delete(directory);
        }
      }
    }
  }
}
