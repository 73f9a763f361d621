package dev.semel.testing;

import static dev.semel.testing.KeyFixtures.COUNTS;
import static dev.semel.testing.KeyFixtures.LONGS;
import static dev.semel.testing.KeyFixtures.assertStops;
import static dev.semel.testing.KeyFixtures.counting;
import static dev.semel.testing.KeyFixtures.counts;
import static dev.semel.testing.KeyFixtures.keyed;
import static dev.semel.testing.KeyFixtures.spelled;
import static dev.semel.testing.KeyFixtures.textSerde;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Aggregate;
import dev.semel.Json;
import dev.semel.OnFailure;
import dev.semel.Pipeline;
import dev.semel.Topic;
import dev.semel.state.State;
import dev.semel.window.Join;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.IntUnaryOperator;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.junit.jupiter.api.Test;

/** Equal keys meet, or the pipeline stops and names the topic and the key. */
class EqualKeysTest {
  record Id(long shop, long item) {}

  record Tags(Set<String> tags) {}

  record Labels(Map<String, String> labels) {}

  record Named(String name, String note) {}

  private static final String OWN = "{\"shop\":1,\"item\":%d}";
  private static final String SPACED = "{\"shop\": 1, \"item\": %d}";
  private static final List<String> FOREIGN =
      List.of(
          SPACED,
          "{\"item\":%d,\"shop\":1}",
          "{\"shop\":1,\"item\":%d,\"region\":\"eu\"}",
          "{\"shop\":\"1\",\"item\":\"%d\"}");

  private static final Topic<String, Long> A = spelled("a");
  private static final Topic<String, Long> B = spelled("b");

  private static <K> Pipeline merging(Serde<K> first, Serde<K> second) {
    return counting(
        job -> job.read(Topic.of("a", first, LONGS)).merge(job.read(Topic.of("b", second, LONGS))));
  }

  private static Pipeline mergingIds() {
    return merging(Json.serde(Id.class), Json.serde(Id.class));
  }

  private static Pipeline mergingStrings() {
    return merging(Serdes.String(), Serdes.String());
  }

  private static Pipeline joiningIds() {
    Pipeline job = Pipeline.named("job");
    job.read(keyed("a", Id.class))
        .join(job.read(keyed("b", Id.class)), Join.ever("pairs"), Long::sum)
        .keyBy(sum -> "all")
        .write(COUNTS);
    return job;
  }

  private static Pipeline lookingUpIds() {
    Pipeline job = Pipeline.named("job");
    job.read(A)
        .leftLookup(
            keyed("b", Id.class), item -> new Id(1, item), (item, row) -> row == null ? -1 : row)
        .write(COUNTS);
    return job;
  }

  private static Simulation started(Pipeline pipeline) {
    return Simulation.withoutFaults().start(pipeline);
  }

  private static void sendItems(
      Simulation simulation, Topic<String, Long> topic, String spelling, int from, int to) {
    for (int item = from; item < to; item++) {
      simulation.send(topic, spelling.formatted(item), 1L);
    }
  }

  private static void sendPlaced(
      Simulation simulation, Topic<String, Long> topic, int from, int to, IntUnaryOperator place) {
    for (int n = from; n < to; n++) {
      simulation.send(topic, new ProducerRecord<>(topic.name(), place.applyAsInt(n), "k" + n, 1L));
    }
  }

  private static int byCrc32(int n) {
    CRC32 crc = new CRC32();
    crc.update(("k" + n).getBytes(UTF_8));
    return (int) (crc.getValue() % 3);
  }

  private static List<Long> onesAndTwos(int keys) {
    return Stream.of(1L, 2L).flatMap(count -> Collections.nCopies(keys, count).stream()).toList();
  }

  private static Tags tags(String... inOrder) {
    return new Tags(new LinkedHashSet<>(List.of(inOrder)));
  }

  private static Labels labels(String... namesInOrder) {
    Map<String, String> labels = new LinkedHashMap<>();
    Stream.of(namesInOrder).forEach(name -> labels.put(name, name + "!"));
    return new Labels(labels);
  }

  @Test
  void aJoinOrAMergeOfTwoSpellingsStops() {
    for (String spelling : FOREIGN) {
      for (Pipeline pipeline : List.of(joiningIds(), mergingIds())) {
        Simulation simulation = started(pipeline).send(A, OWN.formatted(7), 1L);
        counts(simulation);

        assertStops(
            simulation.send(B, spelling.formatted(7), 1L),
            "the topic b has the key '" + spelling.formatted(7),
            "the topic a",
            "Shuffle");
      }
    }
  }

  @SimulatedTest(faultSchedules = 20)
  void itStopsWhicheverInstancesGetTheTwoKeys(Simulation simulation) {
    simulation.start(mergingIds().onFailure(OnFailure.deadLetter()));

    assertStops(
        simulation.send(A, OWN.formatted(7), 1L).send(B, SPACED.formatted(7), 1L),
        "topic a",
        "topic b",
        "7}'");
  }

  @Test
  void itStopsLongBeforeTheTwoSpellingsHaveAKeyInCommon() {
    for (String spelling : FOREIGN) {
      Simulation simulation = started(joiningIds());
      sendItems(simulation, A, OWN, 0, 500);
      counts(simulation);

      assertStops(simulation.send(B, spelling.formatted(9_000), 1L), "topic b", "9000");
    }
  }

  @Test
  void theStopOutlastsARestartAndAShuffleMendsIt() {
    Simulation simulation = started(mergingIds()).send(A, OWN.formatted(7), 1L);
    counts(simulation);
    assertStops(simulation.send(B, SPACED.formatted(7), 1L), "topic b");
    assertStops(simulation.restart(), "topic b");

    simulation.deploy(
        counting(
            job ->
                job.read(keyed("a", Id.class))
                    .merge(job.read(keyed("b", Id.class)).shuffle(keyed("respelled", Id.class)))
                    .inStage("a")));

    assertThat(counts(simulation)).containsExactly(1L, 2L);
  }

  @Test
  void aSecondSpellingInOneTopicStops() {
    Simulation simulation = started(counting(job -> job.read(keyed("a", Id.class))));
    sendItems(simulation, A, OWN, 0, 500);
    counts(simulation);

    assertStops(simulation.send(A, SPACED.formatted(400), 1L), "topic a", "400");
  }

  @Test
  void aFurtherFieldThatVariesStopsAlsoForALateKeyAndAfterARestart() {
    String traced = "{\"shop\":1,\"item\":%d,\"trace\":\"x\"}";
    Simulation simulation = started(counting(job -> job.read(keyed("a", Id.class))));
    sendItems(simulation, A, traced, 0, 200);
    counts(simulation);

    assertStops(simulation.send(A, traced.replace('x', 'y').formatted(199), 1L), "topic a", "199");
    assertStops(simulation.restart(), "topic a", "199");
  }

  private static final List<String> FURTHER =
      Stream.of(
              "null",
              "\"x\"",
              "\"é\"",
              "-1.5",
              "true",
              "[]",
              "[1,2]",
              "{\"item\":null}",
              "{\"item\":\"x\"}")
          .map(value -> "{\"shop\":1,\"more\":" + value + ",\"item\":%d,\"last\": " + value + "}")
          .toList();

  private static void sendVarying(Simulation simulation, Topic<String, Long> topic) {
    for (int item = 0; item < 100; item++) {
      simulation.send(topic, FURTHER.get(item % FURTHER.size()).formatted(item), 1L);
    }
  }

  @Test
  void aFurtherFieldMayHaveAnotherKindOfValueInEachKey() {
    Simulation one = started(counting(job -> job.read(keyed("a", Id.class))));
    sendVarying(one, A);
    sendVarying(one.restart(), A);
    assertThat(counts(one)).isEqualTo(onesAndTwos(100));

    Simulation two = started(mergingIds());
    sendVarying(two, A);
    sendVarying(two, B);
    assertThat(counts(two)).isEqualTo(onesAndTwos(100));
  }

  @Test
  void besideSuchAFieldEqualKeysAndDeclaredFieldsMustStillAgree() {
    for (String odd :
        List.of(FURTHER.get(1).formatted(90), FURTHER.get(0).replace("%d", "\"9000\""))) {
      Simulation simulation = started(counting(job -> job.read(keyed("a", Id.class))));
      sendVarying(simulation, A);
      counts(simulation);

      assertStops(simulation.send(A, odd, 1L), "topic a", "90");
    }
  }

  @Test
  void twoInputsThatEachKeepToAnotherKindOfFurtherValueStop() {
    Simulation simulation = started(joiningIds());
    sendItems(simulation, A, FURTHER.get(0), 0, 200);
    counts(simulation);

    assertStops(simulation.send(B, FURTHER.get(1).formatted(9_000), 1L), "topic b", "topic a");
  }

  @SimulatedTest(faultSchedules = 5)
  void topicsThatAgreeOnAForeignSpellingMeet(Simulation simulation) {
    simulation.start(mergingIds());
    sendItems(simulation, A, SPACED, 0, 100);
    sendItems(simulation, B, SPACED, 0, 100);

    assertThat(counts(simulation)).isEqualTo(onesAndTwos(100));
  }

  @Test
  void oneProducerMayLeaveOutNullsAndEscapeWhatIsNotAscii() {
    Simulation simulation = started(counting(job -> job.read(keyed("a", Named.class))));
    for (int round = 0; round < 2; round++) {
      sendItems(simulation, A, "{\"name\":\"n%d\",\"note\":\"x\"}", 0, 50);
      counts(simulation);
      simulation.send(A, "{\"name\":\"bare\"}", 1L);
      simulation.send(A, "{\"name\":\"\\u00e9\",\"note\":\"x\"}", 1L).restart();
    }

    assertThat(counts(simulation)).isEqualTo(onesAndTwos(52));
  }

  @Test
  void aWriterThatEscapesEmojiAndNoLettersHasOneSpelling() {
    Topic<Named, Long> names = keyed("a", Named.class);
    Simulation simulation = started(counting(job -> job.read(names)));

    for (String name : List.of("é", "😀", "é😀", "e", "é", "😀", "é😀", "e")) {
      simulation.send(names, new Named(name, null), 1L);
    }

    assertThat(counts(simulation)).isEqualTo(onesAndTwos(4));
  }

  @Test
  void inputsThatShareNoStateMayDiffer() {
    Pipeline job = Pipeline.named("job");
    job.read(keyed("a", Id.class))
        .aggregate("as", Aggregate.count())
        .merge(job.read(keyed("b", Id.class)).aggregate("bs", Aggregate.count()))
        .keyBy(count -> "all")
        .write(COUNTS);

    Simulation simulation =
        started(job).send(A, OWN.formatted(7), 1L).send(B, SPACED.formatted(7), 1L);

    assertThat(counts(simulation)).containsExactly(1L, 1L);
  }

  @Test
  void aMergeOfTwoKeySerdesStops() {
    Simulation simulation = started(merging(Serdes.Long(), LONGS));

    assertStops(simulation.send(B, "7", 1L), "the topic b has the key '7'", "serde of the topic a");
  }

  @Test
  void twoSerdesThatWriteAlikeMeet() {
    Simulation simulation = started(merging(LONGS, textSerde(String::valueOf, Long::valueOf)));

    assertThat(counts(simulation.send(A, "7", 1L).send(B, "7", 1L))).containsExactly(1L, 2L);
  }

  @Test
  void aUuidInCapitalsStops() {
    Simulation simulation = started(merging(Serdes.UUID(), Serdes.UUID()));
    for (int n = 0; n < 100; n++) {
      simulation.send(A, new UUID(0xabc, n).toString(), 1L);
    }
    counts(simulation);

    assertStops(simulation.send(B, "00000000-0000-0ABC-0000-000000001000", 1L), "topic b", "0ABC");
  }

  @SimulatedTest(faultSchedules = 10)
  void aMergeWithATopicThatCrc32PlacedStops(Simulation simulation) {
    simulation.start(mergingStrings());
    sendItems(simulation, A, "k%d", 0, 10);
    sendPlaced(simulation, B, 0, 10, EqualKeysTest::byCrc32);

    assertStops(simulation, "topic a", "topic b", "has the key 'k", "Shuffle");
  }

  @Test
  void itStopsLongBeforeTheTwoPartitionersHaveAKeyInCommon() {
    Simulation javaFirst = started(mergingStrings());
    sendItems(javaFirst, A, "k%d", 0, 200);
    counts(javaFirst);
    sendPlaced(javaFirst, B, 1_000, 1_010, n -> n % 3);
    assertStops(javaFirst, "the topic b has the key 'k10", "another partitioner");

    Simulation crcFirst = started(mergingStrings());
    sendPlaced(crcFirst, B, 0, 200, EqualKeysTest::byCrc32);
    counts(crcFirst);
    sendItems(crcFirst, A, "k%d", 1_000, 1_010);
    assertStops(crcFirst, "the topic a has the key 'k10", "another partitioner");
  }

  @Test
  void twoUnknownPartitionersStopAtTheFirstKeyThatTheySplit() {
    Simulation simulation = started(mergingStrings());
    sendPlaced(simulation, A, 0, 200, n -> n % 3);
    counts(simulation);
    sendPlaced(simulation, B, 0, 200, n -> n == 190 ? 0 : n % 3);

    assertStops(simulation, "the topic b has the key 'k190'");
  }

  @SimulatedTest(faultSchedules = 5)
  void topicsThatAgreeOnAPartitionerOfTheirOwnMeet(Simulation simulation) {
    simulation.start(mergingStrings());
    sendPlaced(simulation, A, 0, 100, n -> n % 3);
    sendPlaced(simulation, B, 0, 100, n -> n % 3);

    assertThat(counts(simulation)).isEqualTo(onesAndTwos(100));
  }

  @Test
  void aTopicThatMeetsAShuffleMustBePlacedAsThatIs() {
    Simulation simulation =
        started(counting(job -> job.read(A).shuffle(spelled("placed")).merge(job.read(B))));
    sendPlaced(simulation, B, 0, 10, EqualKeysTest::byCrc32);

    assertStops(simulation, "the topic b has the key 'k");
  }

  private static Pipeline shufflingBy(List<Tags> keys) {
    return counting(
        job ->
            job.read(A).keyBy(n -> keys.get(n.intValue())).shuffle(keyed("by-tags", Tags.class)));
  }

  @Test
  void aSetInTwoOrdersStopsBeforeItsShuffleAndSortingMendsThat() {
    Simulation simulation = started(shufflingBy(List.of(tags("a", "b"), tags("b", "a"))));
    counts(simulation.send(A, "k", 0L));
    assertStops(simulation.send(A, "k", 1L), "job--by-tags-shuffle", "[\"b\",\"a\"]", "TreeSet");

    simulation.deploy(shufflingBy(List.of(tags("a", "b"), tags("a", "b"))));

    assertThat(counts(simulation)).containsExactly(1L, 2L);
  }

  @Test
  void aSetThatAlwaysHasOneOrderMeetsItselfAfterARestart() {
    Simulation simulation = started(shufflingBy(List.of(tags("z", "a", "m"))));

    assertThat(counts(simulation.send(A, "k", 0L).restart().send(A, "k", 0L)))
        .containsExactly(1L, 2L);
  }

  @Test
  void aMapInTwoOrdersStops() {
    Topic<Labels, Long> labelled = keyed("a", Labels.class);
    Simulation simulation = started(counting(job -> job.read(labelled)));

    assertStops(
        simulation.send(labelled, labels("x", "y"), 1L).send(labelled, labels("y", "x"), 1L),
        "the topic a has the key '{\"labels\"");
  }

  @Test
  void aLookupFindsARowInAnySpelling() {
    for (String spelling : FOREIGN) {
      Simulation simulation = started(lookingUpIds()).send(B, spelling.formatted(7), 70L);

      assertThat(counts(simulation.send(A, "k", 7L).send(A, "k", 8L))).containsExactly(-1L, 70L);
    }
  }

  @SimulatedTest(faultSchedules = 5)
  void aRowIsReplacedAndDeletedInAnotherSpellingAndPartition(Simulation simulation) {
    simulation
        .start(lookingUpIds())
        .send(B, new ProducerRecord<>("b", 2, 1_000L, OWN.formatted(7), 70L))
        .send(B, new ProducerRecord<>("b", 0, 2_000L, SPACED.formatted(7), 71L))
        .send(B, new ProducerRecord<>("b", 2, 1_000L, OWN.formatted(8), 80L))
        .send(B, new ProducerRecord<>("b", 0, 2_000L, SPACED.formatted(8), (Long) null));

    assertThat(counts(simulation.send(A, "k", 7L).send(A, "k", 8L))).containsExactly(-1L, 71L);
  }

  @Test
  void aTableKeyOfAnotherSerdeStopsUntilItIsDeleted() {
    Simulation simulation = started(lookingUpIds()).send(B, "1/7", 70L).send(A, "k", 7L);
    assertStops(simulation, "topic b", "'1/7'");

    simulation.send(B, "1/7", null).send(B, OWN.formatted(7), 71L).restart();

    assertThat(counts(simulation)).containsExactly(71L);
  }

  @Test
  void aLookupFindsASetInAnyOrder() {
    Topic<Tags, Long> table = keyed("b", Tags.class);
    Pipeline job = Pipeline.named("job");
    job.read(A).lookup(table, n -> tags("b", "a"), Long::sum).write(COUNTS);

    Simulation simulation = started(job).send(table, tags("a", "b"), 10L).send(A, "k", 1L);

    assertThat(counts(simulation)).containsExactly(11L);
  }

  @SimulatedTest(faultSchedules = 5)
  void aMapStateFindsASetInAnyOrder(Simulation simulation) {
    List<Tags> keys = List.of(tags("z", "a"), tags("a", "z"), tags("a"));
    Pipeline job = Pipeline.named("job");
    job.read(A)
        .mapWithState(
            State.map("seen", Json.serde(Tags.class), LONGS),
            (n, seen) -> {
              if (n == keys.size()) {
                seen.forEach(entry -> seen.remove(entry.getKey()));
                return seen.isEmpty() ? 0L : -1L;
              }
              Tags key = keys.get(n.intValue());
              seen.put(key, seen.containsKey(key) ? seen.get(key) + 1 : 1);
              return seen.get(key);
            })
        .write(COUNTS);
    simulation.start(job).send(A, "k", 0L).send(A, "k", 2L).restart();

    simulation.send(A, "k", 1L).send(A, "k", 3L);

    assertThat(simulation.values(COUNTS, "k")).containsExactly(1L, 1L, 2L, 0L);
  }
}
