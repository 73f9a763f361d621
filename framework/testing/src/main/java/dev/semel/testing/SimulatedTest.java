package dev.semel.testing;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.TestTemplate;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Marks a JUnit test that takes a {@link Simulation}. It runs once without faults, and then once
 * for each fault schedule. A failure names its seed and shows the latest events; the system
 * property {@code semel.seed} runs that seed alone.
 *
 * <pre>{@code
 * @SimulatedTest(faultSchedules = 100)
 * void countsEachClickOnce(Simulation simulation) {
 *   simulation.start(pipeline).send(clicks, "ada", new Click());
 *   assertThat(simulation.values(counts, "ada")).containsExactly(1L);
 * }
 * }</pre>
 */
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
@TestTemplate
@ExtendWith(SimulatedTestExtension.class)
public @interface SimulatedTest {
  /** Returns how many seeds, from 1 on, the test is also run under. */
  int faultSchedules() default 0;
}
