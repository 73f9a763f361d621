package dev.semel.testing;

import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.Extension;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.jupiter.api.extension.TestExecutionExceptionHandler;
import org.junit.jupiter.api.extension.TestTemplateInvocationContext;
import org.junit.jupiter.api.extension.TestTemplateInvocationContextProvider;
import org.opentest4j.TestAbortedException;

/** Runs a {@link SimulatedTest}. */
final class SimulatedTestExtension implements TestTemplateInvocationContextProvider {
  private static final String SEED_PROPERTY = "semel.seed";

  @Override
  public boolean supportsTestTemplate(ExtensionContext context) {
    return context.getRequiredTestMethod().isAnnotationPresent(SimulatedTest.class);
  }

  @Override
  public Stream<TestTemplateInvocationContext> provideTestTemplateInvocationContexts(
      ExtensionContext context) {
    int schedules =
        context.getRequiredTestMethod().getAnnotation(SimulatedTest.class).faultSchedules();
    String only = System.getProperty(SEED_PROPERTY);
    if (only != null && schedules > 0) {
      return Stream.of(withFaults(Long.parseLong(only.strip())));
    }
    return Stream.concat(
        Stream.of(new Run("without faults", Simulation.withoutFaults(), "")),
        LongStream.rangeClosed(1, schedules).mapToObj(SimulatedTestExtension::withFaults));
  }

  private static TestTemplateInvocationContext withFaults(long seed) {
    return new Run(
        "seed " + seed,
        Simulation.withFaults(seed),
        "\nRun it alone with -D" + SEED_PROPERTY + "=" + seed + ".");
  }

  /** {@code advice} is empty if there is no seed, and a failure then needs no more said. */
  private record Run(String name, Simulation simulation, String advice)
      implements TestTemplateInvocationContext, ParameterResolver, TestExecutionExceptionHandler {

    @Override
    public String getDisplayName(int index) {
      return name;
    }

    @Override
    public List<Extension> getAdditionalExtensions() {
      return List.of(this);
    }

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
      return parameter.getParameter().getType() == Simulation.class;
    }

    @Override
    public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
      return simulation;
    }

    @Override
    public void handleTestExecutionException(ExtensionContext context, Throwable thrown)
        throws Throwable {
      throw advice.isEmpty() || thrown instanceof TestAbortedException
          ? thrown
          : new AssertionError(thrown + "\n" + simulation + advice, thrown);
    }
  }
}
