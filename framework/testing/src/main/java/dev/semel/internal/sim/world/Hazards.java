package dev.semel.internal.sim.world;

/** The places where one process meets Kafka or its disk, and where something may go wrong. */
public interface Hazards {
  /** Nothing ever goes wrong. */
  Hazards NONE =
      new Hazards() {
        @Override
        public void pass(String place) {}

        @Override
        public boolean fails(String failure) {
          return false;
        }
      };

  /** May stall the calling thread here, or freeze or kill its process. */
  void pass(String place);

  /** Returns whether the call at hand should fail in the way described. */
  boolean fails(String failure);
}
