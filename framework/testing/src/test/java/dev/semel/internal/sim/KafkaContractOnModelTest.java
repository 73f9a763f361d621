package dev.semel.internal.sim;

import dev.semel.internal.kafka.Clients;
import dev.semel.internal.settings.ClientSettings;
import dev.semel.internal.settings.Identity;
import dev.semel.internal.settings.Settings;
import dev.semel.internal.sim.kafka.ModelKafka;
import dev.semel.internal.sim.world.Hazards;
import dev.semel.internal.sim.world.SimProcess;
import dev.semel.internal.sim.world.World;

class KafkaContractOnModelTest extends KafkaContractTest {
  private final World world = new World(1);
  private ModelKafka model;

  @Override
  String servers() {
    return "model:9092";
  }

  @Override
  Clients connect(Settings settings, Identity identity) {
    if (model == null) {
      model = new ModelKafka(world, protocol.equals("classic"));
    }
    return model.clients(new SimProcess(world, "test"), Hazards.NONE, new ClientSettings(settings));
  }

  @Override
  void step() {
    world.run(STEP);
  }
}
