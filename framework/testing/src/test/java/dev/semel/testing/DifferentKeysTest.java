package dev.semel.testing;

import static dev.semel.testing.KeyFixtures.COUNTS;
import static dev.semel.testing.KeyFixtures.LONGS;
import static dev.semel.testing.KeyFixtures.assertStops;
import static dev.semel.testing.KeyFixtures.counting;
import static dev.semel.testing.KeyFixtures.counts;
import static dev.semel.testing.KeyFixtures.keyed;
import static dev.semel.testing.KeyFixtures.spelled;
import static dev.semel.testing.KeyFixtures.textSerde;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonIgnore;
import dev.semel.Aggregate;
import dev.semel.Json;
import dev.semel.OnFailure;
import dev.semel.Pipeline;
import dev.semel.Topic;
import dev.semel.state.State;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.junit.jupiter.api.Test;

/** Different keys and ids never become equal through their encoding. */
class DifferentKeysTest {
  record Account(long id, @JsonIgnore String tenant) {}

  /** It has no {@code equals}. */
  static final class Bean {
    public long id;
    public List<String> path = List.of("x");
  }

  /** Each is what UTF-8 makes of the others. */
  private static final List<String> CUT = List.of("a?", "a\ud83d", "a\ud83e");

  private static final Topic<String, Long> A = spelled("a");

  private static Simulation sendingThree(Pipeline pipeline) {
    return Simulation.withoutFaults()
        .start(pipeline)
        .send(A, "k", 0L)
        .send(A, "k", 1L)
        .send(A, "k", 2L);
  }

  private static <K> Pipeline shuffling(Serde<K> serde, List<K> keys) {
    return counting(
        job ->
            job.read(A).keyBy(n -> keys.get(n.intValue())).shuffle(Topic.of("by", serde, LONGS)));
  }

  private static <K> Pipeline mapping(Serde<K> serde, List<K> keys) {
    Pipeline job = Pipeline.named("job");
    job.read(A)
        .mapWithState(
            State.map("seen", serde, LONGS),
            (n, seen) -> {
              K key = keys.get(n.intValue());
              seen.put(key, seen.containsKey(key) ? seen.get(key) + 1 : 1);
              return seen.get(key);
            })
        .write(COUNTS);
    return job;
  }

  @Test
  void idsWithUnpairedSurrogatesAreNoDuplicates() {
    Pipeline job = Pipeline.named("job");
    job.read(A).deduplicate("ids", n -> CUT.get(n.intValue()), Duration.ofHours(1)).write(COUNTS);

    assertThat(counts(sendingThree(job).send(A, "k", 1L))).containsExactly(0L, 1L, 2L);
  }

  @Test
  void aKeyWithAnUnpairedSurrogateIsABadRecord() {
    Pipeline writing = Pipeline.named("job");
    writing.read(A).keyBy(n -> CUT.get(n.intValue())).write(COUNTS);

    for (Pipeline job :
        List.of(writing, shuffling(Serdes.String(), CUT), mapping(Serdes.String(), CUT))) {
      assertStops(sendingThree(job), "offset 1", "unpaired surrogate");
      Simulation lenient = sendingThree(job.onFailure(OnFailure.deadLetter()));
      assertThat(counts(lenient)).hasSize(1);
      assertThat(lenient.deadLetters()).hasSize(2);
    }
  }

  @Test
  void jsonHoldsSuchKeys() {
    Serde<String> json = Json.serde(String.class);

    assertThat(counts(sendingThree(shuffling(json, CUT)))).containsExactly(1L, 1L, 1L);
    assertThat(counts(sendingThree(mapping(json, CUT)))).containsExactly(1L, 1L, 1L);
  }

  @Test
  void aLookupOfSuchAKeyFindsNoOthersRow() {
    Pipeline job = Pipeline.named("job");
    job.read(A).lookup(spelled("b"), n -> CUT.get(n.intValue()), Long::sum).write(COUNTS);
    Simulation simulation = Simulation.withoutFaults().start(job).send(spelled("b"), "a?", 10L);

    assertThat(counts(simulation.send(A, "k", 0L).send(A, "k", 1L))).containsExactly(10L);
  }

  @Test
  void aKeyThatItsCharsetLacksIsABadRecord() {
    Serde<String> ascii = Serdes.String();
    ascii.configure(
        Map.of("serializer.encoding", "US-ASCII", "deserializer.encoding", "US-ASCII"), true);

    assertStops(
        sendingThree(shuffling(ascii, List.of("e", "é", "è"))),
        "offset 1",
        "reads back as another");
  }

  @Test
  void aKeyWhoseJsonOmitsAFieldIsABadRecord() {
    List<Account> keys = List.of(new Account(7, "x"), new Account(7, "y"), new Account(7, "z"));
    Pipeline lookingUp = Pipeline.named("job");
    lookingUp.read(A).lookup(keyed("b", Account.class), n -> keys.get(0), Long::sum).write(COUNTS);

    assertStops(sendingThree(shuffling(Json.serde(Account.class), keys)), "Account");
    assertStops(sendingThree(mapping(Json.serde(Account.class), keys)), "Account");
    assertStops(sendingThree(lookingUp), "Account");
  }

  @Test
  void aSerdeThatHashesKeysIsRefused() {
    Serde<String> hashing = textSerde(key -> String.valueOf(key.hashCode()), text -> text);
    List<String> colliding = List.of("Aa", "BB", "Aa");

    assertStops(sendingThree(shuffling(hashing, colliding)), "reads back as another String");
    assertStops(sendingThree(mapping(hashing, colliding)), "reads back as another String");
  }

  @Test
  void aClassWithoutEqualsIsComparedByItsFields() {
    List<Bean> keys = List.of(new Bean(), new Bean(), new Bean());
    keys.get(2).id = 1;

    assertThat(counts(sendingThree(shuffling(Json.serde(Bean.class), keys))))
        .containsExactly(1L, 1L, 2L);
    assertThat(counts(sendingThree(mapping(Json.serde(Bean.class), keys))))
        .containsExactly(1L, 1L, 2L);
  }

  @Test
  void binaryKeysThatAreReadAsStringsStayApartThroughAShuffle() {
    Pipeline job = Pipeline.named("job");
    job.read(A)
        .shuffle(spelled("by"))
        .aggregate("count", Aggregate.count())
        .latestPerKey()
        .write(COUNTS);
    Topic<byte[], Long> binary = Topic.of("a", Serdes.ByteArray(), LONGS);

    Simulation simulation = Simulation.withoutFaults().partitions(1).start(job);
    simulation.send(binary, new byte[] {-1}, 0L).send(binary, new byte[] {-2}, 0L);

    assertThat(counts(simulation)).containsExactly(1L, 1L);
  }
}
