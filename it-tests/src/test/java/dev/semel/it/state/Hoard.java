package dev.semel.it.state;

import dev.semel.Context;
import dev.semel.Message;
import dev.semel.Pipeline;
import dev.semel.PipelineProvider;
import dev.semel.Topic;
import dev.semel.state.State;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Metrics;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.management.ObjectName;
import org.apache.kafka.common.serialization.Serdes;

/**
 * A pipeline whose state only grows, in a process that logs what it uses. Each record adds an entry
 * to three maps of its key, scans one of them, and gives the number of entries found.
 *
 * <p>Native memory is what is resident less what the JVM's own tracking has committed, so it counts
 * all that RocksDB allocates and all that the allocator keeps. The heap must be touched in advance,
 * or its unused part would hide as much.
 */
public final class Hoard implements PipelineProvider {
  static final String JAVA_OPTIONS =
      "-Xms512m -XX:+AlwaysPreTouch -XX:NativeMemoryTracking=summary";
  static final int STATES = 3;
  static final int ENTRY_BYTES = 2_048;

  /** {@code nativeBytes} is counted from before the pipeline's start. */
  record Usage(long nativeBytes, long gaugeBytes, long openFiles) {
    private static final Pattern LINE = Pattern.compile("usage (-?\\d+) (\\d+) (\\d+)\n");

    static List<Usage> in(String log) {
      return LINE.matcher(log)
          .results()
          .map(
              found ->
                  new Usage(
                      Long.parseLong(found.group(1)),
                      Long.parseLong(found.group(2)),
                      Long.parseLong(found.group(3))))
          .toList();
    }
  }

  @Override
  public Pipeline pipeline() {
    Metrics.addRegistry(new SimpleMeterRegistry());
    long before = nativeBytes();
    Thread reporter = new Thread(() -> report(before));
    reporter.setDaemon(true);
    reporter.start();

    var a = State.map("a", Serdes.Long(), Serdes.ByteArray());
    var b = State.map("b", Serdes.Long(), Serdes.ByteArray());
    var c = State.map("c", Serdes.Long(), Serdes.ByteArray());
    var all = List.of(a, b, c);
    Pipeline hoard = Pipeline.named("hoard");
    hoard
        .read(Topic.json("things", Long.class))
        .process(
            (Message<String, Long> message, Context<String, Long> context) -> {
              long n = message.value();
              var random = new SplittableRandom(n);
              for (var map : all) {
                byte[] entry = new byte[ENTRY_BYTES];
                random.nextBytes(entry);
                context.state(map).put(n, entry);
              }
              long entries = 0;
              for (var unused : context.state(all.get(random.nextInt(STATES)))) {
                entries++;
              }
              context.emit(entries);
            },
            a,
            b,
            c)
        .write(Topic.json("sizes", Long.class));
    return hoard;
  }

  private static void report(long before) {
    try {
      while (true) {
        Thread.sleep(250);
        Gauge gauge = Metrics.globalRegistry.find("semel.state.native.bytes").gauge();
        if (gauge != null) {
          System.err.print(
              "usage %d %d %d\n"
                  .formatted(nativeBytes() - before, (long) gauge.value(), openFiles()));
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** Leaves out one descriptor for each jar, since the class path has all the tests' libraries. */
  private static long openFiles() {
    List<String> targets = new ArrayList<>();
    for (File descriptor : new File("/proc/self/fd").listFiles()) {
      try {
        targets.add(Files.readSymbolicLink(descriptor.toPath()).toString());
      } catch (IOException closed) {
        // It has been closed since the listing.
      }
    }
    return targets.size()
        - targets.stream().filter(name -> name.endsWith(".jar")).distinct().count();
  }

  private static long nativeBytes() {
    try {
      Object tracked =
          ManagementFactory.getPlatformMBeanServer()
              .invoke(
                  new ObjectName("com.sun.management:type=DiagnosticCommand"),
                  "vmNativeMemory",
                  new Object[] {new String[] {"summary"}},
                  new String[] {String[].class.getName()});
      return kilobytes(Files.readString(Path.of("/proc/self/status")), "RssAnon:\\s*(\\d+)")
          - kilobytes(tracked.toString(), "Total: .*committed=(\\d+)KB");
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }

  private static long kilobytes(String text, String pattern) {
    Matcher found = Pattern.compile(pattern).matcher(text);
    if (!found.find()) {
      throw new IllegalStateException("No " + pattern + " in " + text);
    }
    return Long.parseLong(found.group(1)) << 10;
  }
}
