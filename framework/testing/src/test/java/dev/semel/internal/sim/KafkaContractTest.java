package dev.semel.internal.sim;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.semel.internal.assignment.Standbys;
import dev.semel.internal.assignment.SubscriptionData;
import dev.semel.internal.kafka.ChangelogReader;
import dev.semel.internal.kafka.Clients;
import dev.semel.internal.kafka.Cluster;
import dev.semel.internal.kafka.GroupReader;
import dev.semel.internal.kafka.KafkaFault;
import dev.semel.internal.kafka.PositionGone;
import dev.semel.internal.kafka.Writer;
import dev.semel.internal.model.Changes;
import dev.semel.internal.model.FailureKind;
import dev.semel.internal.model.InputBatch;
import dev.semel.internal.model.Position;
import dev.semel.internal.settings.Identity;
import dev.semel.internal.settings.Settings;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** What the runtime relies on, asked of the model and of a real broker in the same words. */
@ParameterizedClass
@ValueSource(strings = {"classic", "consumer"})
abstract class KafkaContractTest {
  static final Duration STEP = Duration.ofMillis(10);
  private static final AtomicInteger TESTS = new AtomicInteger();

  @Parameter String protocol;

  private final String group = "g" + TESTS.incrementAndGet();
  private final TopicPartition input = new TopicPartition(group + "-in", 0);
  private final TopicPartition otherInput = new TopicPartition(group + "-in", 1);
  private final TopicPartition log = new TopicPartition(group + "-log", 0);
  private final Deque<Runnable> closers = new ArrayDeque<>();
  private final List<Member> polling = new ArrayList<>();
  private Clients clients;
  private Cluster cluster;

  private final class Member implements GroupReader.Listener {
    final Set<TopicPartition> owned = new HashSet<>();
    final GroupReader reader;

    Member(String id) {
      reader =
          clients.groupReader(
              new Identity(group, id), () -> new SubscriptionData(id, 0, List.of()));
      reader.subscribe(List.of(input.topic()), this);
      polling.add(this);
    }

    @Override
    public void assigned(Collection<TopicPartition> partitions) {
      assertThat(polling)
          .as("other owners")
          .allMatch(other -> partitions.stream().noneMatch(other.owned::contains));
      owned.addAll(partitions);
    }

    @Override
    public void revoked(Collection<TopicPartition> partitions) {
      owned.removeAll(partitions);
    }

    @Override
    public void standbys(Standbys standbys) {}

    @Override
    public void lost(Collection<TopicPartition> partitions) {
      owned.removeAll(partitions);
    }

    void leave() {
      polling.remove(this);
      reader.close(Duration.ofSeconds(5));
    }
  }

  /** Returns the address for the clients' settings. */
  abstract String servers();

  abstract Clients connect(Settings settings, Identity identity);

  /** Lets one {@link #STEP} of time pass. */
  abstract void step();

  @BeforeEach
  void connect() {
    clients = clients(Duration.ofMinutes(1));
    cluster = clients.cluster();
    cluster.create(input.topic(), 2, Map.of());
    cluster.create(log.topic(), 1, Map.of());
  }

  private Clients clients(Duration transactionTimeout) {
    Map<String, Object> given = new HashMap<>();
    given.put("bootstrap.servers", servers());
    given.put("group.protocol", protocol);
    given.put("linger.ms", 0);
    given.put("connect.timeout.ms", 60_000);
    given.put("transaction.timeout.ms", (int) transactionTimeout.toMillis());
    if (protocol.equals("classic")) {
      given.put("heartbeat.interval.ms", 50);
    }
    Clients made = connect(Settings.of(given), new Identity(group, "test"));
    closers.addFirst(() -> made.close(Duration.ZERO));
    return made;
  }

  @AfterEach
  void close() {
    List.copyOf(polling).forEach(Member::leave);
    closers.forEach(Runnable::run);
  }

  @Test
  void readersSeeOnlyWhatCommittedAndPassTheMarkers() {
    Member member = soleMember();
    Writer writer = writer("a");
    begin(writer, member, input, 1);
    var receipt = writer.send(log, record("kept"));
    writer.commit();
    begin(writer, member, input, 2);
    sendAndAwait(writer, "dropped", 3);
    writer.abort();

    assertThat(readTo(4)).containsExactly("kept");
    assertThat(receipt.nextOffset()).hasValue(1);
    assertThat(stableOffset(input)).hasValue(new OffsetAndMetadata(1, "stamp"));
    assertThat(stableOffset(otherInput)).isEmpty();
  }

  @Test
  void anOpenTransactionHidesWhatFollowsItAndKeepsItsOffsetsUnstable() {
    Member member = soleMember();
    Writer open = writer("a");
    begin(open, member, input, 1);
    sendAndAwait(open, "first", 1);
    Writer later = writer("b");
    begin(later, member, otherInput, 1);
    later.send(log, record("second"));
    later.commit();
    until(() -> end() == 3);

    ChangelogReader reader = reader();
    for (int i = 0; i < 20; i++) {
      assertThat(reader.poll(STEP)).isEmpty();
    }
    assertThat(cluster.stableOffsets(List.of(input))).isEmpty();
    assertThat(cluster.lastOffsets(List.of(input))).isEmpty();
    assertThat(cluster.openTransactions(group + ":")).containsExactly(group + ":a");
    open.commit();
    assertThat(readTo(4)).containsExactly("first", "second");
  }

  @Test
  void aNewProducerOrTheAdminAbortsAndFencesTheOldOne() {
    Member member = soleMember();
    Writer replaced = writer("a");
    begin(replaced, member, input, 1);
    Writer fenced = writer("b");
    begin(fenced, member, otherInput, 1);

    writer("a");
    cluster.fence(List.of(group + ":b"));

    assertThat(failureOf(replaced::commit)).isEqualTo(FailureKind.FENCED);
    assertThat(failureOf(fenced::commit)).isEqualTo(FailureKind.FENCED);
    assertThat(stableOffset(input)).isEmpty();
    assertThat(stableOffset(otherInput)).isEmpty();
  }

  @Test
  void aTransactionThatTimesOutIsAbortedAndCostsItsProducer() {
    Member member = soleMember();
    // The timeout also bounds the opening, so the coordinator must be there already.
    writer("b");
    Writer writer = opened(clients(Duration.ofSeconds(3)), "a");
    begin(writer, member, input, 1);

    assertThat(stableOffset(input)).isEmpty();
    // The commit machine treats the two alike.
    assertThat(failureOf(writer::commit)).isIn(FailureKind.FENCED, FailureKind.UNKNOWN);
  }

  @Test
  void theGroupChecksTheGenerationAndNotWhoOwnsThePartition() {
    Member member = soleMember();
    var stale = member.reader.group();
    Member other = new Member("b");
    until(
        () ->
            other.owned.size() == 1
                && member.reader.group().generationId() == other.reader.group().generationId());
    TopicPartition moved = other.owned.iterator().next();
    Writer writer = writer("a");

    assertThat(
            failureOf(
                () -> writer.beginWithOffsets(Map.of(moved, new OffsetAndMetadata(1)), stale)))
        .isEqualTo(FailureKind.GROUP_MOVED);
    writer.abort();
    begin(writer, member, moved, 2);
    writer.commit();

    assertThat(stableOffset(moved)).hasValue(new OffsetAndMetadata(2, "stamp"));
  }

  @Test
  void offsetsThatWereAcceptedStillCommitAfterTheMemberHasLeft() {
    Member member = soleMember();
    var before = member.reader.group();
    Writer writer = writer("a");
    begin(writer, member, input, 1);
    member.leave();
    until(() -> cluster.members().isEmpty());

    writer.commit();

    assertThat(stableOffset(input)).hasValue(new OffsetAndMetadata(1, "stamp"));
    assertThat(
            failureOf(
                () -> writer.beginWithOffsets(Map.of(input, new OffsetAndMetadata(2)), before)))
        .isEqualTo(FailureKind.GROUP_MOVED);
  }

  @Test
  void aPositionThatIsGoneCostsAnotherPartitionNoRecord() {
    Member member = soleMember();
    Writer writer = writer("a");
    List<TopicPartition> both = List.of(input, otherInput);
    writer.begin();
    for (TopicPartition partition : both) {
      writer.send(partition, record("deleted"));
      writer.send(partition, record("kept"));
    }
    writer.commit();
    until(() -> cluster.stableEndOffsets(both).values().stream().allMatch(end -> end == 3));
    cluster.deleteRecords(Map.of(input, 1L, otherInput, 1L));
    polling.clear();

    for (int round = 0; round < 10; round++) {
      TopicPartition gone = both.get(round % 2);
      both.forEach(each -> member.reader.seek(each, Position.at(each.equals(gone) ? 0 : 1)));
      member.reader.resume(both);
      Set<String> met = new HashSet<>();
      until(
          () -> {
            try {
              member.reader.poll(STEP).forEach(batch -> met.addAll(valuesOf(batch)));
            } catch (PositionGone e) {
              met.add(e.partition().toString());
              member.reader.pause(List.of(e.partition()));
            }
            return met.size() == 2;
          });
      assertThat(met).containsExactlyInAnyOrder("kept", gone.toString());
    }
    member.leave();
  }

  private Member soleMember() {
    Member member = new Member("a");
    until(() -> member.owned.size() == 2 && member.reader.group().generationId() > 0);
    assertThat(cluster.members()).containsOnly(Map.entry(member.reader.group().memberId(), "a"));
    return member;
  }

  private Writer writer(String id) {
    return opened(clients, id);
  }

  private Writer opened(Clients from, String id) {
    Writer writer = from.writer(new Identity(group, id));
    closers.addFirst(() -> writer.close(Duration.ZERO));
    writer.open();
    return writer;
  }

  private static void begin(Writer writer, Member member, TopicPartition partition, long offset) {
    writer.beginWithOffsets(
        Map.of(partition, new OffsetAndMetadata(offset, "stamp")), member.reader.group());
  }

  private void sendAndAwait(Writer writer, String value, long end) {
    writer.send(log, record(value));
    until(() -> end() == end);
  }

  private long end() {
    return cluster.endOffsets(List.of(log)).get(log);
  }

  private static Changes record(String value) {
    Changes changes = new Changes(1);
    changes.add(new byte[1], value.getBytes(UTF_8));
    return changes;
  }

  private ChangelogReader reader() {
    ChangelogReader reader = clients.changelogReader(new Identity(group, "reader"));
    closers.addFirst(reader::close);
    reader.start(log, 0);
    return reader;
  }

  private List<String> readTo(long end) {
    ChangelogReader reader = reader();
    List<String> values = new ArrayList<>();
    until(
        () -> {
          boolean reached = false;
          for (InputBatch batch : reader.poll(STEP)) {
            values.addAll(valuesOf(batch));
            reached = batch.next().offset() == end;
          }
          return reached;
        });
    return values;
  }

  private static List<String> valuesOf(InputBatch batch) {
    return IntStream.range(0, batch.size())
        .mapToObj(i -> new String(batch.value(i), UTF_8))
        .toList();
  }

  private Optional<OffsetAndMetadata> stableOffset(TopicPartition partition) {
    until(() -> cluster.stableOffsets(List.of(partition)).containsKey(partition));
    return cluster.stableOffsets(List.of(partition)).get(partition);
  }

  private static FailureKind failureOf(Runnable call) {
    KafkaFault fault = catchThrowableOfType(KafkaFault.class, call::run);
    assertThat(fault).as("the call's failure").isNotNull();
    return fault.kind();
  }

  /** Polls every member, which is also what passes real time. */
  private void until(BooleanSupplier condition) {
    for (int round = 0; !condition.getAsBoolean(); round++) {
      assertThat(round).as("rounds of waiting").isLessThan(12_000);
      polling.forEach(member -> member.reader.poll(STEP));
      step();
    }
  }
}
