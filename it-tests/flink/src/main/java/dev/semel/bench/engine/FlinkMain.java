package dev.semel.bench.engine;

import org.jspecify.annotations.NullMarked;

/** The process of one run on Flink. See {@link EngineMain}. */
@NullMarked
final class FlinkMain {
  private FlinkMain() {}

  public static void main(String[] args) {
    EngineMain.run(args, FlinkEngine::start);
  }
}
