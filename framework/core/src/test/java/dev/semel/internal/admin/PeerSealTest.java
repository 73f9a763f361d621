package dev.semel.internal.admin;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.Test;

class PeerSealTest {
  private final PeerSeal seal = new PeerSeal("token", "salt", "job/a");
  private final String request = seal.sealRequest("/peer/status");

  @Test
  void aRequestOpensOnlyForItsInstanceWithItsTokenOnItsCluster() {
    assertThat(new PeerSeal("token", "salt", "job/a").openRequest(request))
        .contains("/peer/status");
    assertThat(
            List.of(
                new PeerSeal("other", "salt", "job/a"),
                new PeerSeal("token", "other", "job/a"),
                new PeerSeal("token", "salt", "job/b")))
        .allSatisfy(other -> assertThat(other.openRequest(request)).isEmpty());
    assertThat(List.of("", "Bearer token", "Semel ", "Semel !", request.substring(0, 50)))
        .allSatisfy(bad -> assertThat(seal.openRequest(bad)).isEmpty());
  }

  @Test
  void aReplyCountsOnlyUnchangedAndForItsOwnRequest() {
    byte[] reply = seal.sealReply(request, 503, new byte[] {7});
    Peers.Reply opened = seal.openReply(request, reply).orElseThrow();
    assertThat(opened.status()).isEqualTo(503);
    assertThat(opened.body()).containsExactly(7);

    assertThat(seal.openReply(seal.sealRequest("/peer/status"), reply)).isEmpty();
    assertThat(seal.openRequest("Semel " + Base64.getEncoder().encodeToString(reply))).isEmpty();
    reply[reply.length - 1] ^= 1;
    assertThat(seal.openReply(request, reply)).isEmpty();
  }
}
