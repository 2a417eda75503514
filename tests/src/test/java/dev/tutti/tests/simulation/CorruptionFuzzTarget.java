package dev.tutti.tests.simulation;

import static dev.tutti.tests.simulation.SimulationRun.require;

import dev.tutti.Communicator;
import dev.tutti.Worlds;
import dev.tutti.data.Datatype;
import dev.tutti.data.Op;
import dev.tutti.data.Span;
import dev.tutti.engine.Engine;
import dev.tutti.engine.call.Failure;
import dev.tutti.engine.wire.EngineLimits;
import java.lang.foreign.Arena;
import java.lang.foreign.ValueLayout;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.UnaryOperator;

/**
 * A Jazzer target: a job of two ranks whose frames and control messages are corrupted. The engine
 * must write only inside the output spans, and must not fail with an internal exception.
 */
public final class CorruptionFuzzTarget {
  private static final int[] COUNTS = {1, 40, 300, 300, 1};
  private static final int GUARD_ELEMENT_COUNT = 16;
  private static final byte FILL_BYTE = 7;

  private CorruptionFuzzTarget() {}

  /** A mutation is three bytes: a message index, a byte index, and an XOR mask (0 truncates). */
  public static void fuzzerTestOneInput(byte[] mutations) {
    run(mutations);
  }

  /** Returns whether the engine detected the corruption. */
  static boolean run(byte[] mutations) {
    var network = new SimulatedNetwork(2, new SplittableRandom(mutations.length % 3));
    network.corruptor = createCorruptor(mutations);
    var limits = new EngineLimits(4096, 1024, 512, 256, 100, Long.MAX_VALUE, 0);
    List<Engine> engines = new ArrayList<>();
    List<Span> readOnlySpans = new ArrayList<>();
    try (var _ = network.sharedMemory;
        var arena = Arena.ofConfined()) {
      for (int rank = 0; rank < 2; rank++) {
        engines.add(
            Engine.createManual(network.getTransport(rank), limits, _ -> {}, () -> network.nowNs));
        Communicator world = Worlds.createWorld(engines.get(rank), network.getTransport(rank));
        startCalls(world.withTimeout(Duration.ofSeconds(1)), arena, readOnlySpans);
        engines.get(rank).beginShutdown();
      }
      for (int iteration = 0;
          iteration < 600 && !engines.stream().allMatch(Engine::isShutdownComplete);
          iteration++) {
        int workCount = engines.get(0).poll() + engines.get(1).poll();
        network.nowNs += workCount > 0 ? 1_000 : 10_000_000;
      }
      for (Span span : readOnlySpans) {
        for (byte value : span.segment().toArray(ValueLayout.JAVA_BYTE)) {
          require(value == FILL_BYTE, "an input or a guard element was written");
        }
      }
      boolean detected = false;
      for (Engine engine : engines) {
        Failure failure = engine.jobEnded().getNow(null);
        if (failure != null && failure.cause() != null) {
          throw new AssertionError(failure.message(), failure.cause());
        }
        detected |= failure != null;
        engine.abort("end of test", null);
        engine.poll();
        engine.close();
      }
      return detected;
    }
  }

  /** Covers eager, rendezvous and single-copy messages. A mismatch adds control messages. */
  @SuppressWarnings("FutureReturnValueIgnored") // Corrupt payloads give any result.
  private static void startCalls(Communicator world, Arena arena, List<Span> readOnlySpans) {
    for (int call = 0; call < COUNTS.length; call++) {
      int count = COUNTS[call] + (call == COUNTS.length - 1 ? world.rank() : 0);
      int total = 2 * (count + GUARD_ELEMENT_COUNT);
      Span buffer =
          call % 2 == 0 ? Span.of(new long[total]) : world.allocate(Datatype.INT64, total, arena);
      buffer.segment().fill(FILL_BYTE);
      readOnlySpans.add(buffer.slice(0, count + GUARD_ELEMENT_COUNT));
      readOnlySpans.add(buffer.slice(total - GUARD_ELEMENT_COUNT, GUARD_ELEMENT_COUNT));
      world.allReduce(
          buffer.slice(0, count), buffer.slice(count + GUARD_ELEMENT_COUNT, count), Op.SUM);
    }
  }

  private static UnaryOperator<byte[]> createCorruptor(byte[] mutations) {
    int[] sentCount = {0};
    return bytes -> {
      int messageIndex = sentCount[0]++;
      for (int offset = 0; offset + 2 < mutations.length; offset += 3) {
        if ((mutations[offset] & 63) == messageIndex && bytes.length > 0) {
          int byteIndex = Byte.toUnsignedInt(mutations[offset + 1]) % bytes.length;
          if (mutations[offset + 2] == 0) {
            bytes = Arrays.copyOf(bytes, byteIndex);
          } else {
            bytes[byteIndex] ^= mutations[offset + 2];
          }
        }
      }
      return bytes;
    };
  }
}
