package dev.semel;

import java.util.Map;

/**
 * A {@link PipelineProvider} that takes the command's {@code --param}. It is listed like any other.
 */
@FunctionalInterface
public interface ParameterizedProvider extends PipelineProvider {
  /**
   * Describes the pipeline. It is called also just to learn the name, so it should not connect to
   * anything. If it throws a {@link SemelException}, the jar's other pipelines can still be used.
   */
  Pipeline pipeline(Params params);

  @Override
  default Pipeline pipeline() {
    return pipeline(Params.of(Map.of()));
  }
}
