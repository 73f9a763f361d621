package dev.semel.chaos.shop;

import dev.semel.Pipeline;
import dev.semel.PipelineProvider;
import dev.semel.examples.Shop;

/** The example, under the name of a test's pipeline. */
public final class ShopPipeline implements PipelineProvider {
  @Override
  public Pipeline pipeline() {
    String name = System.getProperty("shop.name");
    return Shop.describe(Pipeline.named(name), name + "-");
  }
}
