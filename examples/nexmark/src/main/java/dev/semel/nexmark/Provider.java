package dev.semel.nexmark;

import dev.semel.Pipeline;
import dev.semel.PipelineProvider;

/**
 * Offers a query as the pipeline {@code nexmark-qN}, which writes the topic of that name. A service
 * loader needs a class for each.
 */
public abstract class Provider implements PipelineProvider {
  private Provider() {}

  @Override
  public Pipeline pipeline() {
    int number = Integer.parseInt(getClass().getSimpleName().substring(1));
    String name = "nexmark-q" + number;
    return Queries.add(number, Pipeline.named(name), name);
  }

  public static final class Q0 extends Provider {}

  public static final class Q1 extends Provider {}

  public static final class Q2 extends Provider {}

  public static final class Q3 extends Provider {}

  public static final class Q4 extends Provider {}

  public static final class Q5 extends Provider {}

  public static final class Q7 extends Provider {}

  public static final class Q8 extends Provider {}

  public static final class Q9 extends Provider {}

  public static final class Q11 extends Provider {}

  public static final class Q12 extends Provider {}

  public static final class Q13 extends Provider {}

  public static final class Q14 extends Provider {}

  public static final class Q15 extends Provider {}

  public static final class Q16 extends Provider {}

  public static final class Q17 extends Provider {}

  public static final class Q18 extends Provider {}

  public static final class Q19 extends Provider {}

  public static final class Q20 extends Provider {}

  public static final class Q21 extends Provider {}

  public static final class Q22 extends Provider {}
}
