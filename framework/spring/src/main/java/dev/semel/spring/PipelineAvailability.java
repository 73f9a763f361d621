package dev.semel.spring;

import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.availability.ApplicationAvailabilityBean;
import org.springframework.boot.availability.AvailabilityState;
import org.springframework.boot.availability.LivenessState;
import org.springframework.boot.availability.ReadinessState;

/** Has the probes of liveness and readiness answer for the pipelines too. */
final class PipelineAvailability extends ApplicationAvailabilityBean {
  private final ObjectProvider<SemelPipelines> pipelines;

  PipelineAvailability(ObjectProvider<SemelPipelines> pipelines) {
    this.pipelines = pipelines;
  }

  @Override
  public <S extends AvailabilityState> @Nullable S getState(Class<S> type) {
    S state = super.getState(type);
    if (Objects.equals(state, LivenessState.CORRECT) && pipelines.getObject().anyFailed()) {
      return type.cast(LivenessState.BROKEN);
    } else if (Objects.equals(state, ReadinessState.ACCEPTING_TRAFFIC)
        && !pipelines.getObject().ready()) {
      return type.cast(ReadinessState.REFUSING_TRAFFIC);
    }
    return state;
  }
}
