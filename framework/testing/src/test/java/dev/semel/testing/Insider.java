package dev.semel.testing;

import dev.semel.internal.sim.Simulator;

/** Gives Semel's own tests what a simulation keeps from authors. */
public final class Insider {
  private Insider() {}

  public static Simulator simulator(Simulation simulation) {
    return simulation.simulator();
  }

  public static int keyedEntries(Simulation simulation) {
    return Stored.by(simulation).keyed();
  }
}
