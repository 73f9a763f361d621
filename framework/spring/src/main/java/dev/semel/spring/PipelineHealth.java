package dev.semel.spring;

import java.util.Map;
import java.util.TreeMap;

/** What Actuator shows of the pipelines. Boot 3 and 4 have their own types for it. */
record PipelineHealth(String status, Map<String, Object> details) {
  static PipelineHealth of(SemelPipelines pipelines) {
    Map<String, Object> details = new TreeMap<>();
    pipelines
        .all()
        .forEach(
            (name, running) ->
                details.put(
                    name,
                    Map.of(
                        "status", running.status(), "obstacles", running.readiness().obstacles())));
    return new PipelineHealth(
        pipelines.anyFailed() ? "DOWN" : pipelines.ready() ? "UP" : "OUT_OF_SERVICE", details);
  }
}
