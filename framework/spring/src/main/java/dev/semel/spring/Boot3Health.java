package dev.semel.spring;

import org.springframework.boot.actuate.health.Health;
import org.springframework.boot.actuate.health.HealthIndicator;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(HealthIndicator.class)
final class Boot3Health {
  @Bean
  @ConditionalOnProperty(name = "management.health.semel.enabled", matchIfMissing = true)
  HealthIndicator semelHealthIndicator(SemelPipelines pipelines) {
    return () -> {
      PipelineHealth health = PipelineHealth.of(pipelines);
      return Health.status(health.status()).withDetails(health.details()).build();
    };
  }
}
