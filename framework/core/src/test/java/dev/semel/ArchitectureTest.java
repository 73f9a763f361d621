package dev.semel;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.assignableTo;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.members;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaMember;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.lang.conditions.ArchConditions;
import java.time.Clock;
import java.time.Instant;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.producer.Producer;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  static final JavaClasses CORE =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("dev.semel");

  @Test
  void noInternalTypeIsInAPublicSignature() {
    members()
        .that(describe("are API", (JavaMember m) -> isApi(m.getOwner()) && isPublic(m)))
        .should(
            ArchConditions.be(
                describe(
                    "free of internal types",
                    (JavaMember member) ->
                        member.getAllInvolvedRawTypes().stream()
                            .noneMatch(ArchitectureTest::isInternal))))
        .because("every public signature is kept for good")
        .check(CORE);
  }

  @Test
  void publicTypesAreFinalOrSealedOrHaveOneMethodToImplement() {
    classes()
        .that(describe("are API", ArchitectureTest::isApi))
        .should(
            ArchConditions.be(
                describe(
                    "final, sealed or functional",
                    (JavaClass type) ->
                        type.getModifiers().contains(JavaModifier.FINAL)
                            || type.reflect().isSealed()
                            || type.isAnnotatedWith(FunctionalInterface.class))))
        .because("only then can they gain methods without breaking a program")
        .check(CORE);
  }

  @Test
  void onlyTheStoreUsesRocksDb() {
    noClasses()
        .that()
        .resideOutsideOfPackage("dev.semel.internal.store")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("org.rocksdb..")
        .because("a native handle must not outlive its lock")
        .check(CORE);
  }

  @Test
  void onlyOnePackageUsesMicrometer() {
    noClasses()
        .that()
        .resideOutsideOfPackage("dev.semel.internal.micrometer")
        .and()
        .doNotBelongToAnyOf(Startup.class) // It only passes on the author's registry.
        .should()
        .dependOnClassesThat()
        .resideInAPackage("io.micrometer..")
        .because("loading it must not hold up the start")
        .check(CORE);
  }

  @Test
  void onlyTheKafkaPackageUsesTheClients() {
    noClasses()
        .that()
        .resideOutsideOfPackage("dev.semel.internal.kafka")
        .should()
        .dependOnClassesThat(
            assignableTo(Producer.class)
                .or(assignableTo(Consumer.class))
                .or(assignableTo(Admin.class)))
        .because("the runtime must be able to run against a model of Kafka")
        .check(CORE);
  }

  @Test
  void theCommitProtocolHasNoClockThreadOrIo() {
    noClasses()
        .that()
        .resideInAPackage("dev.semel.internal.commit")
        .should()
        .dependOnClassesThat(
            resideInAnyPackage(
                    "java.util.concurrent..",
                    "java.io..",
                    "java.nio..",
                    "java.net..",
                    "org.slf4j..",
                    "dev.semel.internal.kafka",
                    "dev.semel.internal.store")
                .or(belongToAnyOf(Thread.class, System.class, Clock.class, Instant.class)))
        .because("a test must be able to feed it events in any order")
        .check(CORE);
  }

  @Test
  void theLibraryBringsNoBrokerScalaSpringOrKafkaStreams() {
    assertThat(
            Stream.of(
                    "org/apache/kafka/clients/producer/KafkaProducer",
                    "kafka/Kafka",
                    "org/apache/kafka/server/common/MetadataVersion",
                    "scala/Option",
                    "org/springframework/core/SpringVersion",
                    "org/postgresql/Driver",
                    "org/apache/kafka/streams/KafkaStreams")
                .filter(name -> getClass().getResource("/" + name + ".class") != null))
        .containsExactly("org/apache/kafka/clients/producer/KafkaProducer");
  }

  private static boolean isApi(JavaClass type) {
    return !isInternal(type) && type.getModifiers().contains(JavaModifier.PUBLIC);
  }

  private static boolean isInternal(JavaClass type) {
    return type.getPackageName().startsWith("dev.semel.internal");
  }

  private static boolean isPublic(JavaMember member) {
    return member.getModifiers().contains(JavaModifier.PUBLIC)
        || member.getModifiers().contains(JavaModifier.PROTECTED);
  }
}
