package dev.semel.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Origin;
import dev.semel.internal.model.BadRecords;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine;

class MainTest {
  @TempDir Path directory;

  @ParameterizedTest
  @ValueSource(strings = {"broker", "load", "tail"})
  void everyCommandHasHelp(String command) {
    Outcome help = Outcome.of(command, "--help");

    assertThat(help.status()).isZero();
    assertThat(help.out()).contains("semel " + command);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          load f --topik t                      | 2 | Possible solutions: --topic
          load f.csv                            | 2 | --topic
          load --dry-run @absent                | 1 | Cannot read @absent: there is no such file
          load --dry-run f --encoding klingon   | 1 | no encoding named 'klingon'
          load --dry-run f --delimiter ab       | 1 | --delimiter takes
          load f --topic t --partitions 0       | 1 | --partitions must be at least 1
          tail a/b                              | 1 | not a legal topic name
          tail t --set linger.sm=1              | 1 | Did you mean linger.ms?
          tail t --set linger.ms                | 1 | --set takes KEY=VALUE
          tail t --config absent                | 1 | config file absent: there is no such file
          """)
  void aMistakeGetsItsCauseAndNoStack(String args, int status, String message) {
    Outcome outcome = Outcome.of(args.split(" "));

    assertThat(outcome.status()).isEqualTo(status);
    assertThat(outcome.err()).contains(message).doesNotContain("\tat ");
    assertThat(outcome.out()).isEmpty();
  }

  @Test
  void anUnknownCommandIsNamedAboveTheKnownOnes() {
    Outcome outcome = Outcome.of("laod");

    assertThat(outcome.status()).isEqualTo(2);
    assertThat(outcome.err()).containsSubsequence("'laod'", "broker", "load", "tail");
  }

  @Test
  void aFileNameCannotDriveTheTerminal() {
    String err = Outcome.of("load", "--dry-run", "\033[2J\n" + "x".repeat(10_000)).err();

    assertThat(err).contains("\\u001b[2J\\n").hasLineCount(1).hasSizeLessThan(400);
  }

  @Test
  @Timeout(120)
  void aBrokerThatNeverAnswersGetsOneMessage() throws IOException {
    try (ServerSocket silent = new ServerSocket(0, 5, InetAddress.getLoopbackAddress())) {
      String address = "127.0.0.1:" + silent.getLocalPort();

      Outcome outcome =
          Outcome.of("tail", "t", "--bootstrap-server", address, "--set", "connect.timeout.ms=300");

      assertThat(outcome.status()).isEqualTo(1);
      assertThat(outcome.err())
          .contains("Cannot reach a broker at " + address + " within 300 ms")
          .hasLineCount(1);
    }
  }

  @Test
  void flagsWinOverSetWhichWinsOverTheFile() throws IOException {
    Path config = directory.resolve("c.properties");
    Files.writeString(
        config,
        "\uFEFFclient.id=Zoë\r\nproducer.linger.ms=1\r\nadmin.bootstrap.servers=file:1\r\n",
        UTF_8);

    KafkaOptions options =
        CommandLine.populateCommand(
            new KafkaOptions(),
            "--bootstrap-server=flag:1",
            "--set=bootstrap.servers=set:1",
            "--set=linger.ms=2",
            "--config=" + config);

    assertThat(options.toMap())
        .isEqualTo(Map.of("bootstrap.servers", "flag:1", "linger.ms", "2", "client.id", "Zoë"));
    assertThat(new KafkaOptions().toMap()).isEqualTo(Map.of("bootstrap.servers", "localhost:9092"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void onlyUserCodeGetsAStack(boolean userCode) {
    StringWriter err = new StringWriter();
    Throwable cause = new IllegalStateException("no \033[2J");

    int status =
        new Failures(new PrintWriter(err))
            .report(BadRecords.maker().make("Bad.", new Origin("t", 0, 1), "map", userCode, cause));

    assertThat(status).isEqualTo(1);
    assertThat(err.toString()).startsWith("semel: Bad.").doesNotContain("\033");
    assertThat(err.toString().contains("\tat dev.semel.cli.MainTest")).isEqualTo(userCode);
  }
}
