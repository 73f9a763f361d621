package dev.semel.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.PipelineProvider;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;

/** Packs compiled classes, with those nested beside them, into a topology jar. */
public final class TopologyJar {
  private TopologyJar() {}

  /** Writes a new jar in {@code scratch}, and lists the providers among the classes as services. */
  public static Path of(Path scratch, Class<?>... classes) throws IOException {
    Set<Class<?>> packed = new LinkedHashSet<>();
    StringBuilder providers = new StringBuilder();
    for (Class<?> type : classes) {
      packed.addAll(List.of(type.getNestMembers()));
      if (PipelineProvider.class.isAssignableFrom(type)) {
        providers.append(type.getName()).append('\n');
      }
    }
    Path jar = Files.createTempFile(scratch, "topology", ".jar");
    try (var out = new JarOutputStream(Files.newOutputStream(jar))) {
      for (Class<?> type : packed) {
        String file = type.getName().replace('.', '/') + ".class";
        out.putNextEntry(new JarEntry(file));
        try (var in = Objects.requireNonNull(type.getResourceAsStream("/" + file), file)) {
          in.transferTo(out);
        }
      }
      out.putNextEntry(new JarEntry("META-INF/services/" + PipelineProvider.class.getName()));
      out.write(providers.toString().getBytes(UTF_8));
    }
    return jar;
  }
}
