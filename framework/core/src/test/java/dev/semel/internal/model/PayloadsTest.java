package dev.semel.internal.model;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PayloadsTest {
  @Test
  void givesBackWhatItWasGivenWhereverThatLay() {
    Random random = new Random(1);
    for (int round = 0; round < 2_000; round++) {
      byte[] fetch = new byte[1 + random.nextInt(3_000)];
      random.nextBytes(fetch);
      int records = random.nextInt(20);
      int strangers = random.nextInt(3);
      Payloads payloads = new Payloads(records);
      List<byte[]> given = new ArrayList<>();
      for (int i = 0; i < 2 * records; i++) {
        int from = random.nextInt(fetch.length);
        ByteBuffer view =
            ByteBuffer.wrap(random.nextInt(10) < strangers ? fetch.clone() : fetch)
                .slice(from, random.nextInt(Math.min(60, fetch.length - from)));
        boolean absent = random.nextInt(8) == 0;
        given.add(absent ? null : PackedBytes.rest(view.duplicate()));
        payloads.add(
            absent ? null : random.nextInt(30) < strangers ? view.asReadOnlyBuffer() : view);
      }
      payloads.complete();
      assertThat(IntStream.range(0, 2 * records).mapToObj(payloads::copy))
          .containsExactlyElementsOf(given);

      payloads.compact();
      Arrays.fill(fetch, (byte) 0);
      for (int i = 0; i < 2 * records && payloads.bytes() < fetch.length; i++) {
        assertThat(payloads.copy(i)).isEqualTo(given.get(i));
      }
    }
  }

  @Test
  void keepsAFetchAliveOnlyIfItHasAGoodPartOfIt() {
    byte[] fetch = new byte[10_000];

    assertThat(arrayBehind(ByteBuffer.wrap(fetch, 5, 1_000))).isSameAs(fetch);
    assertThat(arrayBehind(ByteBuffer.wrap(fetch, 5, 100))).hasSize(100);
  }

  private static byte[] arrayBehind(ByteBuffer value) {
    Payloads payloads = new Payloads(1);
    payloads.add(null);
    payloads.add(value);
    payloads.complete();
    return payloads.read(1, (bytes, from, to) -> bytes);
  }
}
