package dev.semel.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Pipeline;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TopologyJarsTest {
  private static final String CLASS = "software.amazon.awssdk.utils.StringUtils";
  private static final String SERVICE =
      "META-INF/services/software.amazon.awssdk.http.SdkHttpService";

  @Test
  void aJarGetsItsOwnAwsSdkAndTheCommandsSemel(@TempDir Path directory)
      throws IOException, ClassNotFoundException {
    ClassLoader command = TopologyJars.class.getClassLoader();
    String file = CLASS.replace('.', '/') + ".class";
    Path jar = directory.resolve("own.jar");
    try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar));
        InputStream in = command.getResourceAsStream(file)) {
      out.putNextEntry(new JarEntry(file));
      in.transferTo(out);
    }

    ClassLoader loader = TopologyJars.of(jar).loader();

    assertThat(loader.loadClass(CLASS).getClassLoader()).isSameAs(loader);
    assertThat(command.resources(SERVICE)).isNotEmpty();
    assertThat(loader.resources(SERVICE)).isEmpty();
    assertThat(loader.loadClass(Pipeline.class.getName())).isSameAs(Pipeline.class);
  }
}
