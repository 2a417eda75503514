package dev.tutti.engine.protocol;

import static dev.tutti.engine.wire.FrameCodec.CTS;
import static dev.tutti.engine.wire.FrameCodec.FIN;
import static dev.tutti.engine.wire.FrameCodec.RTS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.engine.buffer.RecordingSharedMemory;
import dev.tutti.engine.call.Failure;
import dev.tutti.engine.state.Operation;
import dev.tutti.memory.MemoryRegion;
import dev.tutti.memory.Views;
import dev.tutti.schedule.Opcode;
import dev.tutti.transport.RegionTable;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The single-copy protocol between two ranks of one JVM, frame by frame. */
class SharedJvmProtocolTest {
  private static final int BYTE_COUNT = 64 << 10;

  /** Only the source exports regions, so the ranks can share one table. */
  private final RegionTable table = new RegionTable();

  private final RecordingSharedMemory sharedMemory = new RecordingSharedMemory(table);
  private final ProtocolRank source = new ProtocolRank(0, sharedMemory);
  private final ProtocolRank destination = new ProtocolRank(1, sharedMemory);
  private final MemoryRegion output = createArray(BYTE_COUNT, 0);

  @AfterEach
  void checkThatNoRegionIsRetained() {
    List.copyOf(sharedMemory.byteCountsByAddress.keySet()).forEach(sharedMemory::free);
    assertThat(IntStream.range(0, RegionTable.CAPACITY).mapToObj(table::getRegion))
        .containsOnlyNulls();
  }

  @Test
  void arrayIsReadInASingleCopy() {
    assertIsReadInASingleCopy(createArray(BYTE_COUNT, 7));
  }

  @Test
  void viewIsReadInASingleCopy() {
    assertIsReadInASingleCopy(
        Views.concat(List.of(createArray(BYTE_COUNT / 2, 7), createArray(BYTE_COUNT / 2, 7))));
  }

  @Test
  void usersNativeMemoryIsCopiedByItsSender() {
    try (Arena arena = Arena.ofShared()) {
      var half = MemoryRegion.of(arena.allocate(BYTE_COUNT / 2).fill((byte) 7));
      assertIsReceived(Views.concat(List.of(createArray(BYTE_COUNT / 2, 7), half)));
      assertIsReceived(MemoryRegion.of(arena.allocate(BYTE_COUNT).fill((byte) 7)));
    }
    assertThat(destination.transport.sentTypes).containsExactly(CTS, CTS);
  }

  @Test
  void receiverOfAnAbortedSendReadsNothing() {
    abortSend(source.startCollective(Opcode.SEND, createArray(BYTE_COUNT, 7)));
    assertReceiveHalts();
  }

  @Test
  void receiverOfAnAbortedSendDoesNotReadTheNextSendWithItsLease() {
    abortSend(source.startCollective(Opcode.SEND, createArray(BYTE_COUNT, 7)));
    Operation nextSend = source.startCollective(Opcode.SEND, createArray(BYTE_COUNT, 8));
    assertReceiveHalts();
    abortSend(nextSend);
  }

  @Test
  void deferredActionRunsWhenTheLastReaderHasFinished() {
    var events = new ArrayList<String>();
    table.addReader();
    table.addReader();
    table.runAfterReaders(() -> events.add("freed"));
    table.removeReader();
    assertThat(events).isEmpty();
    table.removeReader();
    assertThat(events).containsExactly("freed");
  }

  private void assertIsReadInASingleCopy(MemoryRegion input) {
    assertIsReceived(input);
    assertThat(source.transport.sentTypes).containsExactly(RTS);
    assertThat(destination.transport.sentTypes).containsExactly(FIN);
  }

  private void assertIsReceived(MemoryRegion input) {
    Operation send = source.startCollective(Opcode.SEND, input);
    Operation receive = destination.startCollective(Opcode.RECEIVE, output);
    source.exchangeFrames(destination);
    assertThat(List.of(send, receive)).allMatch(Operation::isComplete);
    assertThat(output.asSegment().toArray(JAVA_BYTE)).containsOnly(7);
  }

  private void assertReceiveHalts() {
    Operation receive = destination.startCollective(Opcode.RECEIVE, output);
    source.exchangeFrames(destination);
    assertThat(receive.halted).isTrue();
    assertThat(receive.isComplete()).isFalse();
    assertThat(destination.failures).isEmpty();
    assertThat(output.asSegment().toArray(JAVA_BYTE)).containsOnly(0);
  }

  private void abortSend(Operation send) {
    source.aborter.abort(
        List.of(send), new Failure(Failure.FailureKind.CANCELLED, List.of(0), "cancelled"));
  }

  private static MemoryRegion createArray(int byteCount, int value) {
    return MemoryRegion.of(MemorySegment.ofArray(new byte[byteCount]).fill((byte) value));
  }
}
