package dev.tutti.engine.protocol;

import static dev.tutti.engine.state.PointToPointEnvelope.ANY;
import static dev.tutti.engine.wire.FrameCodec.CREDIT;
import static dev.tutti.engine.wire.FrameCodec.CTS;
import static dev.tutti.engine.wire.FrameCodec.EAGER;
import static dev.tutti.engine.wire.FrameCodec.EAGER_FIRST;
import static dev.tutti.engine.wire.FrameCodec.FIN;
import static dev.tutti.engine.wire.FrameCodec.FRAGMENT;
import static dev.tutti.engine.wire.FrameCodec.RTS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.engine.buffer.RecordingSharedMemory;
import dev.tutti.engine.call.Failure;
import dev.tutti.engine.state.Operation;
import dev.tutti.engine.state.PointToPointEnvelope;
import dev.tutti.engine.wire.FrameCodec;
import dev.tutti.memory.MemoryRegion;
import dev.tutti.schedule.Opcode;
import dev.tutti.shaded.agrona.UnsafeApi;
import dev.tutti.transport.SharedMemory;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The eager and rendezvous protocols, and both ways of matching, frame by frame. */
class ProtocolTest {
  private final RecordingSharedMemory sharedMemory = new RecordingSharedMemory();
  private final RecordingSharedMemory privateMemory = new RecordingSharedMemory();
  private final ProtocolRank source = new ProtocolRank(0, sharedMemory);
  private final ProtocolRank destination = new ProtocolRank(1, sharedMemory);

  @AfterEach
  void freeMemory() {
    for (RecordingSharedMemory memory : List.of(sharedMemory, privateMemory)) {
      List.copyOf(memory.byteCountsByAddress.keySet()).forEach(memory::free);
    }
  }

  @Test
  void smallMessageTakesOneEagerFrameAndWaitsInTheUnexpectedQueue() {
    Operation send = source.startCollective(Opcode.SEND, allocate(privateMemory, 100, 7));
    source.exchangeFrames(destination);
    assertThat(send.isComplete()).isTrue();
    assertThat(source.transport.sentTypes).containsExactly(EAGER);
    assertThat(destination.sequenceMatcher.listUnexpectedMessages()).hasSize(1);
    assertReceives(100, 7);
  }

  @Test
  void eagerMessageBeyondOneFrameIsFragmented() {
    source.startCollective(Opcode.SEND, allocate(privateMemory, 600, 7));
    assertReceives(600, 7);
    assertThat(source.transport.sentTypes)
        .containsExactly(EAGER_FIRST, FRAGMENT, FRAGMENT, FRAGMENT);
  }

  @Test
  void largeMessageWaitsForItsCts() {
    Operation send = source.startCollective(Opcode.SEND, allocate(privateMemory, 4096, 7));
    source.exchangeFrames(destination);
    assertThat(source.transport.sentTypes).containsExactly(RTS);
    assertThat(send.isComplete()).isFalse();
    assertReceives(4096, 7);
    assertThat(destination.transport.sentTypes).containsExactly(CTS);
    assertThat(send.isComplete()).isTrue();
  }

  @Test
  void sharedMemoryIsReadInASingleCopy() {
    Operation send = source.startCollective(Opcode.SEND, allocate(sharedMemory, 4096, 7));
    assertReceives(4096, 7);
    assertThat(source.transport.sentTypes).containsExactly(RTS);
    assertThat(destination.transport.sentTypes).containsExactly(FIN);
    assertThat(send.isComplete()).isTrue();
  }

  @Test
  void abortedSendRevokesItsLease() {
    Operation send = source.startCollective(Opcode.SEND, allocate(sharedMemory, 4096, 7));
    source.aborter.abort(
        List.of(send), new Failure(Failure.FailureKind.CANCELLED, List.of(0), "cancelled"));
    MemoryRegion output = allocate(privateMemory, 4096, 0);
    Operation receive = destination.startCollective(Opcode.RECEIVE, output);
    source.exchangeFrames(destination);
    assertThat(receive.halted).isTrue();
    assertThat(readBytes(output)).containsOnly(0);
  }

  @Test
  void senderFallsBackToRendezvousWithoutCreditAndRecoversIt() {
    for (int i = 0; i < 40; i++) {
      source.startCollective(Opcode.SEND, allocate(privateMemory, 256, i));
    }
    source.exchangeFrames(destination);
    assertThat(source.transport.sentTypes).filteredOn(type -> type == EAGER).hasSize(16);
    assertThat(source.transport.sentTypes).filteredOn(type -> type == RTS).hasSize(24);
    for (int i = 0; i < 40; i++) {
      assertReceives(256, i);
    }
    assertThat(destination.transport.sentTypes).contains(CREDIT);
    assertThat(source.peers.get(1).credit).isEqualTo(ProtocolRank.LIMITS.creditBytes());
  }

  @Test
  void messageOfAnotherSizeIsNeverConsumed() {
    MemoryRegion output = allocate(privateMemory, 64, 0);
    destination.startCollective(Opcode.RECEIVE, output);
    source.startCollective(Opcode.SEND, allocate(privateMemory, 80, 7));
    source.exchangeFrames(destination);
    assertThat(destination.failures)
        .containsExactly("mismatch: Rank 0 sent 80 bytes where rank 1 expected 64.");
    assertThat(readBytes(output)).containsOnly(0);
  }

  @Test
  void backPressuredMessagesMatchPostedReceivesInOrder() {
    List<MemoryRegion> outputs =
        List.of(
            allocate(privateMemory, 8, 0),
            allocate(privateMemory, 8, 0),
            allocate(privateMemory, 8, 0));
    destination.startPointToPoint(
        PointToPointEnvelope.createReceive(0, 9, _ -> outputs.get(0)), MemoryRegion.NONE);
    var wildcard =
        destination.startPointToPoint(
            PointToPointEnvelope.createReceive(ANY, ANY, _ -> outputs.get(1)), MemoryRegion.NONE);
    destination.startPointToPoint(
        PointToPointEnvelope.createReceive(0, 5, _ -> outputs.get(2)), MemoryRegion.NONE);
    source.transport.backPressured = true;
    source.startPointToPoint(
        PointToPointEnvelope.createSend(1, 5, 0), allocate(privateMemory, 8, 1));
    source.transport.backPressured = false;
    source.startPointToPoint(
        PointToPointEnvelope.createSend(1, 5, 0), allocate(privateMemory, 8, 2));
    source.exchangeFrames(destination);
    assertThat(outputs).map(output -> (int) readBytes(output)[0]).containsExactly(0, 1, 2);
    assertThat(wildcard.envelope().tag()).isEqualTo(5);
  }

  @Test
  void probeLeavesItsMessageInTheQueue() {
    var probe =
        destination.startPointToPoint(
            PointToPointEnvelope.createReceive(0, 5, null), MemoryRegion.NONE);
    source.startPointToPoint(
        PointToPointEnvelope.createSend(1, 5, 0), allocate(privateMemory, 24, 1));
    source.exchangeFrames(destination);
    assertThat(probe.envelope().byteCount()).isEqualTo(24);
    assertThat(destination.tagMatcher.listUnexpectedMessages()).hasSize(1);
  }

  @Test
  void truncatedFrameFailsTheJob() {
    MemoryRegion frame = allocate(privateMemory, 16, 0);
    FrameCodec.putValue(frame.address(), RTS, 0);
    destination.frameReceiver.onFrame(destination.peers.get(0), frame.address(), 16);
    assertThat(destination.failures)
        .containsExactly("Rank 0 sent a malformed frame: type=3, length=16");
  }

  private void assertReceives(int byteCount, int expectedValue) {
    MemoryRegion output = allocate(privateMemory, byteCount, -1);
    Operation receive = destination.startCollective(Opcode.RECEIVE, output);
    source.exchangeFrames(destination);
    assertThat(receive.isComplete()).isTrue();
    assertThat(readBytes(output)).containsOnly(expectedValue);
    assertThat(destination.failures).isEmpty();
  }

  private static MemoryRegion allocate(SharedMemory memory, int byteCount, int value) {
    long address = memory.allocate(byteCount);
    UnsafeApi.setMemory(address, byteCount, (byte) value);
    return MemoryRegion.ofAddress(address, byteCount);
  }

  private static byte[] readBytes(MemoryRegion memory) {
    var bytes = new byte[(int) memory.bytes()];
    for (int i = 0; i < bytes.length; i++) {
      bytes[i] = UnsafeApi.getByte(memory.address() + i);
    }
    return bytes;
  }
}
