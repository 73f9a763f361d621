package dev.semel.internal.worker;

import dev.semel.internal.model.Tenure;

/** What other threads may send to a worker's restore thread. No method waits for it. */
interface RestoreMail {
  /** Gets a task ready to run. */
  void start(Tenure tenure);

  /** Gives back the tenure's store, which no other thread may use any more. */
  void finish(Tenure tenure);
}
