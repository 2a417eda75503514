package dev.tutti.engine.control;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.tutti.engine.call.Failure;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class ControlMessageCodecTest {
  private static final CallSummary SUMMARY =
      new CallSummary("its last call was é", List.of("barrier()"), List.of(), true);
  private static final List<ControlMessage> MESSAGES =
      List.of(
          new ControlMessage.CallQuery(1, -2, 3, true, List.of(11L, -12L)),
          new ControlMessage.CallReply(
              1,
              ControlMessage.CallState.PENDING,
              2,
              "call",
              List.of(13L),
              "label",
              SUMMARY,
              true,
              false,
              3,
              4,
              List.of(new ControlMessage.AwaitedCall(1, 5, 6))),
          new ControlMessage.DiagnosisStarted(14, true),
          new ControlMessage.StatusQuery(7, true),
          new ControlMessage.StatusReply(7, null),
          new ControlMessage.StallReport("key", 8, "report"),
          new ControlMessage.ShutdownStarted(Long.MIN_VALUE),
          new ControlMessage.FramesInFlight(),
          new ControlMessage.FramesDelivered(),
          new ControlMessage.JobCompleted(List.of(11L)),
          new ControlMessage.ShutdownCompleted(List.of(9L, 10L)));

  @Test
  void decodesWhatItEncoded() {
    for (ControlMessage message : MESSAGES) {
      assertThat(ControlMessageCodec.decode(ControlMessageCodec.encode(message), 2))
          .isEqualTo(message);
    }
  }

  @Test
  void rejectsEveryTruncation() {
    for (ControlMessage message : MESSAGES) {
      byte[] encoded = ControlMessageCodec.encode(message);
      for (int length = 0; length < encoded.length; length++) {
        byte[] truncated = Arrays.copyOf(encoded, length);
        assertThatIllegalArgumentException()
            .isThrownBy(() -> ControlMessageCodec.decode(truncated, 2));
      }
    }
  }

  @Test
  void failureKeepsItsKindAndRanksWithinTheJob() {
    byte[] encoded =
        ControlMessageCodec.encode(
            new ControlMessage.JobAborted(
                new Failure(Failure.FailureKind.NETWORK, List.of(3, 1), "text")));
    Failure decoded =
        ((ControlMessage.JobAborted) ControlMessageCodec.decode(encoded, 4)).failure();
    assertThat(decoded).hasToString("NETWORK: text");
    assertThat(decoded.ranks()).containsExactly(1, 3);
    assertThatIllegalArgumentException().isThrownBy(() -> ControlMessageCodec.decode(encoded, 3));
  }
}
