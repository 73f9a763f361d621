package dev.semel.spring;

import dev.semel.Pipeline;
import dev.semel.Semel;
import dev.semel.Startup;
import io.micrometer.core.instrument.MeterRegistry;
import io.opentelemetry.api.OpenTelemetry;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.availability.ApplicationAvailabilityAutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.availability.ApplicationAvailability;
import org.springframework.boot.availability.ApplicationAvailabilityBean;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.kafka.core.KafkaAdmin;
import org.springframework.util.ClassUtils;

/** Runs each {@link Pipeline} bean, and shows it in Actuator. Spring Boot finds this by itself. */
@AutoConfiguration(before = ApplicationAvailabilityAutoConfiguration.class)
@Import({Boot3Health.class, Boot4Health.class})
public final class SemelAutoConfiguration {
  SemelAutoConfiguration() {}

  @Bean
  SemelPipelines semelPipelines(
      ApplicationContext context,
      ObjectProvider<Pipeline> pipelines,
      ObjectProvider<MeterRegistry> registry,
      ObjectProvider<OpenTelemetry> telemetry) {
    SpringSettings settings = new SpringSettings(context);
    List<Pipeline> all = pipelines.orderedStream().toList();
    Map<String, Map<String, String>> ofEach =
        settings.ofEach(all.stream().map(Pipeline::name).toList());
    return new SemelPipelines(
        all,
        pipeline -> {
          Startup startup =
              Semel.configure(pipeline)
                  .settings(
                      SpringSettings.shared(adminSettings(context).orElseGet(settings::ofKafka)))
                  .settings(settings.ofAll())
                  .settings(ofEach.getOrDefault(pipeline.name(), Map.of()));
          registry.ifUnique(startup::meterRegistry);
          telemetry.ifUnique(startup::openTelemetry);
          return startup.start();
        },
        settings.autoStartup());
  }

  /** These also have what Boot takes from service connections and SSL bundles. */
  private static Optional<Map<String, Object>> adminSettings(ApplicationContext context) {
    KafkaAdmin admin =
        ClassUtils.isPresent("org.springframework.kafka.core.KafkaAdmin", context.getClassLoader())
            ? context.getBeanProvider(KafkaAdmin.class).getIfUnique()
            : null;
    return admin == null ? Optional.empty() : Optional.of(admin.getConfigurationProperties());
  }

  @Bean
  @ConditionalOnMissingBean(ApplicationAvailability.class)
  ApplicationAvailabilityBean applicationAvailability(ObjectProvider<SemelPipelines> pipelines) {
    return new PipelineAvailability(pipelines);
  }
}
