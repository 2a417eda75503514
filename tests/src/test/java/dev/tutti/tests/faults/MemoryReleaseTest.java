package dev.tutti.tests.faults;

import static dev.tutti.data.Datatype.INT64;
import static dev.tutti.data.Datatype.INT8;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.Communicator;
import dev.tutti.Job;
import dev.tutti.data.Op;
import dev.tutti.data.Span;
import dev.tutti.tests.Command;
import dev.tutti.tests.Jobs;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Shared memory is reused once nothing refers to it, and returned to the system once idle. */
class MemoryReleaseTest {
  private static final int BLOCK_BYTES = 32 << 20;

  @ParameterizedTest
  @CsvSource({"closedArenas, 40", "automaticArenas, 140", "idleScratch, 20", "idleSpans, 20"})
  @Tag("slow")
  void sharedMemoryIsBounded(String scenario, long maxGrowthMib) {
    assertThat(
            Jobs.createRunCommand(2, MemoryReleaseProgram.class)
                .addArguments(scenario)
                .run()
                .getLinesOfCleanRun())
        .singleElement()
        .satisfies(growthMib -> assertThat(Long.parseLong(growthMib)).isLessThan(maxGrowthMib));
  }

  @Test
  void memoryOfAClosedArenaIsNotReusedWhileAnOperationUsesIt() {
    int count = 1 << 16;
    Jobs.runThreads(
        2,
        "ipc",
        world -> {
          Communicator control = world.duplicate().join();
          if (world.rank() == 0) {
            CompletableFuture<Void> sent;
            try (Arena arena = Arena.ofShared()) {
              Span data = world.allocate(INT64, 2L * count, arena);
              data.segment().fill((byte) 1);
              sent = world.send(data.slice(count, count), 1, 0);
            }
            try (Arena arena = Arena.ofShared()) {
              world.allocate(INT64, 2L * count, arena).segment().set(JAVA_LONG, 0, 2);
              control.barrier().join();
              sent.join();
            }
          } else {
            control.barrier().join();
            long[] received = new long[count];
            world.receive(Span.of(received), 0, 0).join();
            assertThat(received).containsOnly(0x0101_0101_0101_0101L);
          }
        });
  }

  /** Rank 0 prints by how many MiB its resident shared memory has grown. */
  static final class MemoryReleaseProgram {
    static void main(String[] args) {
      Job.run(world -> {
        long initialMib = getSharedMib();
        boolean idle = args[0].startsWith("idle");
        if (idle) {
          runLargeCalls(world, args[0].equals("idleSpans"));
          assertThat(getSharedMib() - initialMib).isGreaterThan(30);
          Command.waitUntil(Duration.ofSeconds(8), () -> getSharedMib() - initialMib < 20);
        }
        // It is pending until rank 0 has measured, since rank 1 first waits for a message.
        var barrier = world.rank() == 0 ? world.barrier() : null;
        if (barrier != null) {
          long sharedMib = idle ? getSharedMib() : allocateBlocks(world, args[0]);
          IO.println(sharedMib - initialMib);
          world.send(Span.of(new int[1]), 1, 0).join();
          barrier.join();
        } else {
          world.receive(Span.of(new int[1]), 0, 0).join();
          world.barrier().join();
        }
        if (idle) {
          runLargeCalls(world, true);
        }
      });
    }

    /** Returns the peak of {@link #getSharedMib}. */
    private static long allocateBlocks(Communicator world, String scenario) {
      long peakMib = 0;
      for (int i = 0; i < 30; i++) {
        if (scenario.equals("automaticArenas")) {
          var _ = world.allocate(INT8, BLOCK_BYTES, Arena.ofAuto());
        } else {
          try (Arena arena = Arena.ofShared()) {
            var _ = world.allocate(INT8, BLOCK_BYTES, arena);
          }
        }
        peakMib = Math.max(peakMib, getSharedMib());
      }
      return peakMib;
    }

    private static void runLargeCalls(Communicator world, boolean inSharedMemory) {
      try (Arena arena = Arena.ofShared()) {
        int byteCount = 4 * BLOCK_BYTES;
        Span data =
            inSharedMemory ? world.allocate(INT8, byteCount, arena) : Span.of(new byte[byteCount]);
        data.segment().fill((byte) 1);
        world.allToAll(data, data).join();
        world.scan(data, data, Op.SUM).join();
        assertThat(data.segment().get(JAVA_BYTE, byteCount - 1))
            .isEqualTo((byte) (world.rank() + 1));
      }
    }

    private static long getSharedMib() {
      try (var lines = Files.lines(Path.of("/proc/self/status"))) {
        String line = lines.filter(text -> text.startsWith("RssShmem:")).findFirst().orElseThrow();
        return Long.parseLong(line.replaceAll("\\D", "")) >> 10;
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
