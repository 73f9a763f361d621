package dev.semel.internal.operator;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import java.io.StringReader;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.time.DayOfWeek;
import java.time.Instant;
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
import java.util.Set;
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
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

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
}
