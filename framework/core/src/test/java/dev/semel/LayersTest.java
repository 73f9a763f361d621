package dev.semel;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import dev.semel.internal.control.Receipt;
import dev.semel.internal.kafka.KafkaFault;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Holds the internal packages to the picture that docs/architecture.md opens with. */
class LayersTest {
  private static final String INTERNAL = "dev.semel.internal.";

  private static final List<String> VALUES =
      List.of(
          "model",
          "json",
          "json.bytecode",
          "json.direct",
          "json.jackson",
          "key",
          "failure",
          "settings",
          "assignment",
          "move",
          "commit");
  private static final List<String> OUTSIDE_WORLD = List.of("kafka", "store", "loop");
  private static final List<String> CONTRACT =
      List.of("state", "record", "copy", "watermark", "operator");
  private static final List<String> STEPS =
      List.of(
          "aggregate",
          "steps",
          "time",
          "window",
          "join",
          "async",
          "sink",
          "shuffle",
          "tally",
          "table",
          "debezium");

  /** From the bottom up. */
  private static final List<List<String>> LAYERS =
      List.of(
          VALUES,
          OUTSIDE_WORLD,
          CONTRACT,
          STEPS,
          List.of("plan"),
          List.of("control", "metrics"),
          List.of("catchup", "task", "restore", "snapshot", "lookup", "outbox"),
          List.of("worker"),
          List.of("instance"),
          List.of(
              "admin", "adopt", "rescale", "query", "micrometer", "tracing", "http", "startup"));

  private static String[] packages(List<List<String>> layers) {
    return layers.stream()
        .flatMap(Collection::stream)
        .map(name -> INTERNAL + name)
        .toArray(String[]::new);
  }

  @Test
  void everyInternalPackageIsInALayer() {
    assertThat(
            ArchitectureTest.CORE.stream()
                .map(JavaClass::getPackageName)
                .filter(name -> name.startsWith(INTERNAL))
                .distinct())
        .containsExactlyInAnyOrder(packages(LAYERS));
  }

  @Test
  void noLayerUsesOneAboveIt() {
    for (int layer = 1; layer < LAYERS.size(); layer++) {
      noClasses()
          .that()
          .resideInAnyPackage(packages(LAYERS.subList(0, layer)))
          .should()
          .dependOnClassesThat()
          .resideInAnyPackage(packages(List.of(LAYERS.get(layer))))
          .because("each can then be read knowing only those below it")
          .check(ArchitectureTest.CORE);
    }
  }

  @Test
  void packagesHaveNoCycles() {
    slices()
        .matching(INTERNAL + "(**)")
        .should()
        .beFreeOfCycles()
        .because("the packages of one layer have an order too")
        .check(ArchitectureTest.CORE);
  }

  @Test
  void tasksAndStepsCannotReachTheCluster() {
    noClasses()
        .that()
        .resideInAnyPackage(packages(List.of(CONTRACT, STEPS, List.of("plan", "catchup", "task"))))
        .should()
        .dependOnClassesThat(
            resideInAnyPackage(INTERNAL + "kafka", INTERNAL + "control")
                .and(not(belongToAnyOf(KafkaFault.class, Receipt.class))))
        .because("a blocking call there holds up all of a worker's tasks")
        .check(ArchitectureTest.CORE);
  }

  @Test
  void loopsTasksAndStepsTakeTimeAndThreadsFromTheScheduler() {
    noClasses()
        .that()
        .resideInAnyPackage(
            packages(
                List.of(
                    CONTRACT,
                    STEPS,
                    List.of(
                        "loop",
                        "plan",
                        "metrics",
                        "task",
                        "restore",
                        "lookup",
                        "worker",
                        "instance"))))
        .and()
        .haveNameNotMatching(".*\\.(ThreadScheduler|Instance)(\\$.*)?")
        .should()
        .callMethod(System.class, "nanoTime")
        .orShould()
        .callMethod(System.class, "currentTimeMillis")
        .orShould()
        .callMethod(Thread.class, "start")
        .orShould()
        .callMethod(Thread.class, "sleep", long.class)
        .because("one thread must be able to drive a whole instance")
        .check(ArchitectureTest.CORE);
  }

  @Test
  void eachPackageNamesItsThreadAndStaysSmall() throws IOException {
    Path sources = Path.of(System.getProperty("semel.root"), "framework/core/src/main/java");
    for (String name : packages(LAYERS)) {
      Path directory = sources.resolve(name.replace('.', '/'));
      assertThat(directory.resolve("package-info.java")).content().contains("<p>Thread: ");
      try (Stream<Path> files = Files.list(directory)) {
        assertThat(files.filter(Files::isRegularFile)).as(name).hasSizeLessThanOrEqualTo(32);
      }
    }
  }
}
