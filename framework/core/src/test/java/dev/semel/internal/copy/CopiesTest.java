package dev.semel.internal.copy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import java.io.ByteArrayOutputStream;
import java.io.CharArrayWriter;
import java.io.StringReader;
import java.io.StringWriter;
import java.lang.ref.WeakReference;
import java.math.MathContext;
import java.net.InetAddress;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.DayOfWeek;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Date;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.StringJoiner;
import java.util.TimeZone;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.WeakHashMap;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.concurrent.LinkedBlockingDeque;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.LinkedTransferQueue;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.atomic.DoubleAccumulator;
import java.util.concurrent.atomic.LongAccumulator;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import java.util.zip.CRC32;
import org.junit.jupiter.api.Test;
import org.slf4j.LoggerFactory;

@SuppressWarnings({"unchecked", "JavaUtilDate"})
class CopiesTest {
  record Box<T>(T content) {}

  static final class Money {
    final long cents;

    Money(long cents) {
      this.cents = cents;
    }
  }

  static class Node {
    static final Node END = new Node("end");

    private final StringBuilder name;
    Node next;

    Node(String name) {
      this.name = new StringBuilder(name);
    }
  }

  static class Names extends ArrayList<StringBuilder> {
    int[] marks = {1};
  }

  private static <T> T copy(T value) {
    return (T) Copies.of(value);
  }

  @Test
  void whatIsImmutableOrNoDataIsNotCopied() {
    StringBuilder captured = new StringBuilder();
    Supplier<String> function = captured::toString;
    for (Object same :
        List.of(
            "text",
            new Money(1),
            new Box<>(List.of(Map.of("at", Instant.EPOCH), Optional.of(new Money(2)))),
            URI.create("urn:a"),
            DayOfWeek.MONDAY,
            Node.END,
            function,
            new StringReader("a"))) {
      assertThat(Copies.of(same)).isSameAs(same);
    }
  }

  @Test
  void aContainerKeepsItsContentsWhenTheOriginalsChange() {
    StringBuilder part = new StringBuilder("before");
    Names names = new Names();
    names.add(part);
    Map<String, Object> map = new HashMap<>(Map.of("k", part));
    List<Object> originals =
        List.of(
            names,
            new ArrayDeque<>(names),
            new PriorityQueue<>(names),
            new TreeSet<>(names),
            Collections.unmodifiableSortedSet(new TreeSet<>(names)),
            Collections.unmodifiableList(names),
            names.subList(0, 1),
            Arrays.asList(part, null),
            Set.of(part),
            map,
            map.values(),
            map.entrySet(),
            Collections.unmodifiableMap(map),
            new TreeMap<>(map).headMap("z"),
            new ConcurrentHashMap<>(map),
            Map.entry("k", part),
            new Box<>(Optional.of(part)));
    List<String> before = originals.stream().map(Object::toString).toList();
    List<Object> copies = originals.stream().map(Copies::of).toList();

    part.append(" and after");

    assertThat(copies).map(Object::toString).isEqualTo(before);
  }

  @Test
  void aCopyHasTheClassAndTheOrderOfItsOriginal() {
    Names names = new Names();
    Names copied = copy(names);
    names.marks[0]++;
    Collection<String> descending = copy(new TreeSet<String>(Comparator.reverseOrder()));
    descending.addAll(List.of("a", "b"));

    assertThat(copied.marks).containsExactly(1);
    assertThat(descending).containsExactly("b", "a");
    assertThat(Copies.of(EnumSet.of(DayOfWeek.MONDAY))).isInstanceOf(EnumSet.class);
  }

  @Test
  void mutableValuesOfTheJdkAndOfJacksonAreCopied() throws Exception {
    LongSummaryStatistics statistics = LongStream.of(1, 5).summaryStatistics();
    ByteBuffer buffer = ByteBuffer.wrap(new byte[] {1, 2, 3}).position(1);
    for (Object value :
        List.of(
            new Date(5), BitSet.valueOf(new long[] {5}), new AtomicLong(5), statistics, buffer)) {
      assertThat(Copies.of(value)).isNotSameAs(value).hasToString(value.toString());
    }
    assertThat(copy(buffer)).isEqualTo(buffer);

    JsonNode tree = new ObjectMapper().readTree("{\"a\":[1,null]}");
    JsonNode copied = copy(tree);
    ((ArrayNode) tree.get("a")).add(2);
    assertThat(copied).hasToString("{\"a\":[1,null]}");
  }

  static class Backlog extends ConcurrentLinkedQueue<StringBuilder> {
    private final int[] limit = {5};

    @Override
    public boolean offer(StringBuilder element) {
      return size() < limit[0] && super.offer(element);
    }
  }

  @Test
  void aCollectionThatCannotBeClonedIsCopiedWithItsClass() {
    for (Collection<StringBuilder> original :
        List.<Collection<StringBuilder>>of(
            new ConcurrentLinkedQueue<>(),
            new ConcurrentLinkedDeque<>(),
            new LinkedBlockingQueue<>(),
            new LinkedBlockingDeque<>(),
            new ArrayBlockingQueue<>(2),
            new LinkedTransferQueue<>(),
            new PriorityBlockingQueue<>(),
            new CopyOnWriteArraySet<>(),
            ConcurrentHashMap.newKeySet(),
            new Backlog())) {
      StringBuilder part = new StringBuilder("before");
      original.add(part);
      Collection<StringBuilder> copied = copy(original);
      part.setLength(0);
      original.clear();

      assertThat(copied).hasSameClassAs(original).hasToString("[before]");
    }
  }

  @Test
  void aQueueKeepsItsBoundAndItsComparator() {
    var heap = copy(new PriorityBlockingQueue<String>(1, Comparator.reverseOrder()));
    heap.addAll(List.of("a", "b"));

    assertThat(heap.peek()).isEqualTo("b");
    assertThat(copy(new ArrayBlockingQueue<>(3, false, List.of(1))).remainingCapacity())
        .isEqualTo(2);
  }

  @Test
  void holdersOfTheJdkAreCopied() {
    LongAdder adder = new LongAdder();
    adder.add(5);
    for (Object value :
        List.of(
            adder,
            new AtomicLongArray(new long[] {5}),
            new AtomicReferenceArray<>(new String[] {"a", null}),
            new WeakHashMap<>(Map.of("a", 1)),
            CharBuffer.wrap("abc").position(1),
            TimeZone.getTimeZone("Europe/Paris"))) {
      assertThat(Copies.of(value)).isNotSameAs(value).hasToString(value.toString());
    }
  }

  @Test
  void cyclesAndSharedPartsKeepTheirShape() {
    Node first = new Node("first");
    first.next = new Node("second");
    first.next.next = first;

    Node[] copied = copy(new Node[] {first, first.next, Node.END});
    first.name.setLength(0);

    assertThat(copied[0].name).hasToString("first");
    assertThat(copied[0].next).isSameAs(copied[1]);
    assertThat(copied[1].next).isSameAs(copied[0]);
    assertThat(copied[2]).isSameAs(Node.END);
  }

  static class Counter extends AtomicLong {
    final int[] marks = {1};
  }

  static class Slot extends AtomicReference<StringBuilder> {}

  static class Deadline extends Date {
    final int[] marks = {1};
  }

  static class Audited extends ArrayList<StringBuilder> {
    final List<String> log = new ArrayList<>();

    @Override
    public boolean add(StringBuilder element) {
      log.add("add");
      return super.add(element);
    }
  }

  static class Loaded extends Random {}

  static class Selfish extends ArrayList<String> {
    @Override
    public Object clone() {
      return this;
    }
  }

  @Test
  void aCopyOfARandomGoesOnAsItsOriginalDoes() {
    Random original = new Random(1);
    original.nextGaussian();
    Random copied = copy(original);

    assertThat(copied.nextGaussian()).isEqualTo(original.nextGaussian());
    assertThat(copied.nextLong()).isEqualTo(original.nextLong());
  }

  @Test
  void subclassesOfTheJdksHoldersAreCopied() {
    Counter counter = new Counter();
    counter.set(5);
    Slot slot = new Slot();
    slot.set(new StringBuilder("before"));
    Deadline deadline = new Deadline();
    deadline.setTime(5);
    Counter counted = copy(counter);
    Slot held = copy(slot);
    Deadline due = copy(deadline);

    counter.set(counter.marks[0]++);
    slot.get().setLength(0);
    deadline.setTime(deadline.marks[0]++);

    assertThat(List.of(counted.get(), due.getTime())).containsOnly(5L);
    assertThat(List.of(counted.marks[0], due.marks[0])).containsOnly(1);
    assertThat(held.get()).hasToString("before");
  }

  @Test
  void fillingTheCopyOfASubclassLeavesNoTraceInItsFields() {
    Audited original = new Audited();
    original.add(new StringBuilder("a"));

    assertThat(copy(original).log).containsExactly("add").isNotSameAs(original.log);
    assertThat(original.log).containsExactly("add");
  }

  @Test
  void streamsThatOnlyCollectAreCopied() {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    bytes.write('a');
    for (Object value :
        List.of(bytes, new StringWriter().append("a"), new CharArrayWriter().append("a"))) {
      assertThat(Copies.of(value)).isNotSameAs(value).hasToString("a");
    }
  }

  @Test
  void whatCanChangeAndCannotBeCopiedIsRefused() {
    for (Object value :
        List.of(
            new SplittableRandom(1),
            new StringJoiner(","),
            new LongAccumulator(Long::max, 0),
            new DoubleAccumulator(Double::max, 0),
            new CRC32(),
            new WeakReference<>(Node.END.name),
            new Loaded(),
            new Selfish())) {
      assertThatThrownBy(() -> Copies.of(new Box<>(List.of(value))))
          .hasMessageContainingAll(value.getClass().getName(), "Box.content", "cannot be copied");
    }
  }

  record Scaled(long cents, List<Long> items) {
    Scaled {
      cents *= 100;
      Collections.reverse(items);
    }
  }

  @Test
  void soIsARecordThatItsConstructorWouldChangeAgain() {
    Scaled still = new Scaled(0, new ArrayList<>(List.of(1L)));

    assertThat(copy(still)).isEqualTo(still);
    assertThatThrownBy(() -> copy(new Scaled(1, new ArrayList<>())))
        .hasMessageContainingAll("Scaled", "the field cents");
    assertThatThrownBy(() -> copy(new Scaled(0, new ArrayList<>(List.of(1L, 2L)))))
        .hasMessageContainingAll("Scaled", "the field items");
  }

  @Test
  void toolsAndFixedValuesOfTheJdkAreShared() {
    for (Object same :
        List.of(
            Pattern.compile("a"),
            StandardCharsets.UTF_8,
            Path.of("a"),
            InetAddress.getLoopbackAddress(),
            MathContext.DECIMAL64,
            DateTimeFormatter.ISO_DATE,
            String.class,
            Collections.reverseOrder(String.CASE_INSENSITIVE_ORDER),
            new ReentrantLock(),
            new IllegalStateException(),
            new WeakReference<>("a"),
            ThreadLocalRandom.current(),
            System.getLogger("a"),
            LoggerFactory.getLogger("a"))) {
      assertThat(Copies.of(same)).isSameAs(same);
    }
  }
}
