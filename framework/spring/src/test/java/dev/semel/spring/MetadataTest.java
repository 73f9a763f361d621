package dev.semel.spring;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.semel.internal.settings.Settings;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class MetadataTest {
  @Test
  void editorsAreToldOfEveryOwnSettingAndOfNoneThatDoesNotExist() throws IOException {
    List<String> names =
        new ObjectMapper()
            .readTree(
                Path.of("src/main/resources/META-INF/spring-configuration-metadata.json").toFile())
            .get("properties")
            .valueStream()
            .filter(property -> property.get("type").asText().startsWith("java.lang."))
            .map(property -> property.get("name").asText())
            .filter(name -> name.startsWith("semel.") && !name.equals("semel.auto-startup"))
            .map(name -> name.substring("semel.".length()))
            .toList();

    assertThat(names).containsAll(Settings.ownNames()).allMatch(Settings::exists);
  }
}
