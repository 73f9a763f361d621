package dev.semel.it.security;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.harness.Directories;
import dev.semel.harness.Jvm;
import dev.semel.harness.Ports;
import dev.semel.harness.Wait;
import dev.semel.it.PipelineTest;
import dev.semel.it.TestKafka;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;

/**
 * A broker with an authorizer and a SASL_SSL listener, whose one user has only the rights that a
 * test grants. The test itself looks on through a plain listener, as a super user.
 */
final class SecureKafka {
  static final String PASSWORD = "login-s3cret";
  static final String STORE_PASSWORD = "store-s3cret";

  private static final String USER = "semel";
  private static final String LOGIN = "org.apache.kafka.common.security.plain.PlainLoginModule";
  private static SecureKafka shared;

  final TestKafka plain;

  private final Path directory;
  private final Path keys;
  private final String servers;

  private SecureKafka() throws Exception {
    directory = Files.createTempDirectory("semel-secure-");
    keys = selfSigned(directory.resolve("broker.p12"));
    int plainPort = Ports.free();
    servers = "127.0.0.1:" + Ports.free();
    String controller = "127.0.0.1:" + Ports.free();
    String listeners = "PLAINTEXT://127.0.0.1:" + plainPort + ",SASL_SSL://" + servers;
    Map<String, String> settings = new HashMap<>();
    settings.put("listeners", listeners + ",CONTROLLER://" + controller);
    settings.put("advertised.listeners", listeners);
    settings.put("controller.quorum.voters", "1@" + controller);
    settings.put(
        "listener.security.protocol.map",
        "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SASL_SSL:SASL_SSL");
    settings.put("ssl.keystore.type", "PKCS12");
    settings.put("ssl.keystore.location", keys.toString());
    settings.put("ssl.keystore.password", STORE_PASSWORD);
    settings.put("sasl.enabled.mechanisms", "PLAIN");
    settings.put(
        "listener.name.sasl_ssl.plain.sasl.jaas.config",
        "%s required user_%s=\"%s\";".formatted(LOGIN, USER, PASSWORD));
    settings.put(
        "authorizer.class.name", "org.apache.kafka.metadata.authorizer.StandardAuthorizer");
    settings.put("super.users", "User:ANONYMOUS");
    plain = new TestKafka(directory.resolve("kafka"), plainPort, settings);
  }

  static synchronized SecureKafka shared() {
    if (shared == null) {
      shared = Wait.unchecked(SecureKafka::new);
      Runtime.getRuntime().addShutdownHook(new Thread(shared::remove));
    }
    return shared;
  }

  private void remove() {
    plain.close();
    Directories.delete(directory);
  }

  /** Makes a store with a new key for 127.0.0.1. As a trust store, it trusts that key alone. */
  static Path selfSigned(Path store) throws Exception {
    Process keytool =
        new ProcessBuilder(
                Path.of(Jvm.HOME, "bin", "keytool").toString(),
                "-genkeypair",
                "-keyalg",
                "EC",
                "-dname",
                "CN=" + store.getFileName(),
                "-ext",
                "SAN=ip:127.0.0.1",
                "-keystore",
                store.toString(),
                "-storepass",
                STORE_PASSWORD)
            .redirectErrorStream(true)
            .start();
    String said = TestKafka.text(keytool.getInputStream().readAllBytes());
    assertThat(keytool.waitFor()).as(said).isZero();
    return store;
  }

  /** Returns a new map of what a client needs to log in. */
  Map<String, Object> clientSettings() {
    return new HashMap<>(
        Map.of(
            "bootstrap.servers",
            servers,
            "security.protocol",
            "SASL_SSL",
            "sasl.mechanism",
            "PLAIN",
            "sasl.jaas.config",
            login('"' + PASSWORD + '"'),
            "ssl.truststore.type",
            "PKCS12",
            "ssl.truststore.location",
            keys.toString(),
            "ssl.truststore.password",
            STORE_PASSWORD));
  }

  static String login(String password) {
    return "%s required username=\"%s\" password=%s;".formatted(LOGIN, USER, password);
  }

  /** A name that ends in {@code *} stands for a prefix. */
  static AclBinding right(ResourceType type, String name, AclOperation operation) {
    return new AclBinding(
        new ResourcePattern(
            type,
            name.replace("*", ""),
            name.endsWith("*") ? PatternType.PREFIXED : PatternType.LITERAL),
        new AccessControlEntry("User:" + USER, "*", operation, AclPermissionType.ALLOW));
  }

  void grant(Collection<AclBinding> rights) {
    Wait.get(plain.admin().createAcls(rights).all());
    PipelineTest.eventually(
        () ->
            assertThat(Wait.get(plain.admin().describeAcls(AclBindingFilter.ANY).values()))
                .containsAll(rights));
  }
}
