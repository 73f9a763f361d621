package dev.semel.chaos.rig;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;

/** Packs a workload's classes, whose first is the provider, and the {@link Probe}. */
final class TopologyJar {
  private TopologyJar() {}

  static Path write(Path jar, List<Class<?>> classes) throws IOException {
    List<Class<?>> packed = new ArrayList<>(List.of(Probe.class));
    classes.forEach(type -> packed.addAll(List.of(type.getNestMembers())));
    try (var out = new JarOutputStream(Files.newOutputStream(jar))) {
      for (Class<?> type : packed) {
        String file = type.getName().replace('.', '/') + ".class";
        out.putNextEntry(new JarEntry(file));
        try (var in = type.getClassLoader().getResourceAsStream(file)) {
          in.transferTo(out);
        }
      }
      out.putNextEntry(new JarEntry("META-INF/services/dev.semel.PipelineProvider"));
      out.write(classes.get(0).getName().getBytes(UTF_8));
    }
    return jar;
  }
}
