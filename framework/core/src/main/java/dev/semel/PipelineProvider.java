package dev.semel;

/**
 * Offers a pipeline of a topology jar to the {@code semel} command, which finds providers with
 * {@link java.util.ServiceLoader}. List each one in {@code
 * META-INF/services/dev.semel.PipelineProvider}.
 */
@FunctionalInterface
public interface PipelineProvider {
  /**
   * Describes the pipeline. It is called also just to learn the name, so it should not connect to
   * anything.
   */
  Pipeline pipeline();
}
