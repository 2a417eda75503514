package dev.tutti.tests.mesh;

import static dev.tutti.Communicator.ANY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.tutti.Codec;
import dev.tutti.Communicator;
import dev.tutti.Grid;
import dev.tutti.Job;
import dev.tutti.Statistics;
import dev.tutti.Status;
import dev.tutti.data.Datatype;
import dev.tutti.data.Op;
import dev.tutti.data.Span;
import dev.tutti.tests.Jobs;
import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PointToPointMessagesTest {
  private static final int[] COUNTS = {300_000, 0, 1, 5000, 2, 70_000, 3, 1000};

  private static long[] createPayload(int sender, int number) {
    return new Random(31L * sender + number).longs(COUNTS[number % COUNTS.length]).toArray();
  }

  @ParameterizedTest
  @ValueSource(strings = {"ipc", "udp"})
  void messagesOfAnySizeArriveInOrderFromEachRank(String transport) {
    Jobs.runThreads(
        3,
        transport,
        world -> {
          int messageCount = 2 * COUNTS.length;
          List<CompletableFuture<Void>> sends = new ArrayList<>();
          for (int number = 0; number < messageCount; number++) {
            Span data = Span.of(createPayload(world.rank(), number));
            if (number % 3 == 0) {
              Span shared = world.allocate(Datatype.INT64, data.count(), Arena.ofAuto());
              shared.segment().copyFrom(data.segment());
              data = shared;
            }
            for (int to = 0; to < world.size(); to++) {
              sends.add(world.send(data, to, 7));
            }
          }
          int[] next = new int[world.size()];
          long[] buffer = new long[COUNTS[0] + 1];
          for (int remaining = messageCount * world.size(); remaining > 0; remaining--) {
            Arrays.fill(buffer, -1);
            Status status =
                world.receive(Span.of(buffer), ANY, remaining % 2 == 0 ? ANY : 7).join();
            long[] expected = createPayload(status.source(), next[status.source()]++);
            assertThat(status.tag()).isEqualTo(7);
            assertThat(status.count(Datatype.INT64)).isEqualTo(expected.length);
            assertThat(Arrays.mismatch(buffer, expected)).isEqualTo(expected.length);
            assertThat(buffer[expected.length]).isEqualTo(-1);
          }
          sends.forEach(CompletableFuture::join);
        });
  }

  /**
   * With 5,000 unreceived empty messages, the sender has no credit, and every size is fragmented.
   */
  @ParameterizedTest
  @ValueSource(ints = {0, 5000})
  void emptyMessagesAndSizesNearMultiplesOfFrameArriveWithAndWithoutCredit(int emptyCount) {
    int[] sizes =
        IntStream.concat(
                IntStream.range(0, emptyCount + 1).map(_ -> 0),
                IntStream.of(65_408, 2 * 65_408, 3 * 65_408)
                    .flatMap(size -> IntStream.of(size - 1, size, size + 1)))
            .toArray();
    Job.run(
        2,
        world -> {
          List<CompletableFuture<Void>> sends = new ArrayList<>();
          for (int index = 0; world.rank() == 0 && index < sizes.length; index++) {
            // A view of single bytes always travels in frames, even within a JVM.
            byte[] spread = new byte[2 * sizes[index]];
            new Random(index).nextBytes(spread);
            sends.add(world.send(Span.of(spread).selectStrided(sizes[index], 1, 2), 1, 0));
          }
          world.barrier().join();
          for (int index = 0; world.rank() == 1 && index < sizes.length; index++) {
            byte[] spread = new byte[2 * sizes[index]];
            new Random(index).nextBytes(spread);
            byte[] expected = new byte[sizes[index]];
            for (int n = 0; n < expected.length; n++) {
              expected[n] = spread[2 * n];
            }
            byte[] actual = new byte[sizes[index]];
            world.receive(Span.of(actual), 0, 0).join();
            assertThat(actual).isEqualTo(expected);
          }
          sends.forEach(CompletableFuture::join);
        });
  }

  @Test
  void tagsAndCommunicatorsIsolateMessages() {
    Job.run(
        2,
        world -> {
          Communicator reversed = world.split(0, -world.rank()).join();
          int tags = 5000;
          if (world.rank() == 0) {
            var otherSend = reversed.send(Span.of(new int[] {-1}), 0, 0);
            List<CompletableFuture<Void>> sends = new ArrayList<>();
            for (int tag = 0; tag < tags; tag++) {
              sends.add(world.send(Span.of(createFilledArray(200, tag)), 1, tag));
            }
            world.send("last", Codec.STRING, 1, Integer.MAX_VALUE).join();
            sends.forEach(CompletableFuture::join);
            otherSend.join();
            return;
          }
          assertThat(world.receive(Codec.STRING, 0, Integer.MAX_VALUE).join()).isEqualTo("last");
          Status first = world.probe(ANY, ANY).join();
          assertThat(first).isEqualTo(new Status(0, 0, 800)).isEqualTo(world.probe(0, 0).join());
          assertThatIllegalArgumentException().isThrownBy(() -> first.count(Datatype.bytes(7)));
          int[] buffer = new int[200];
          for (int tag = tags - 1; tag >= 0; tag--) {
            world.receive(Span.of(buffer), 0, tag).join();
            assertThat(buffer).isEqualTo(createFilledArray(200, tag));
          }
          assertThat(reversed.receive(Span.of(buffer), ANY, ANY).join())
              .isEqualTo(new Status(1, 0, 4));
        });
  }

  @Test
  void cancelledReceiveConsumesNoMessage() {
    Job.run(
        1,
        world -> {
          int[] buffer = {0};
          assertThat(world.receive(Span.of(buffer), ANY, 1).cancel(true)).isTrue();
          var probe = world.probe(ANY, 1);
          world.send(Span.of(new int[] {5}), 0, 1).join();
          assertThat(probe.join().count(Datatype.INT32)).isOne();
          assertThat(buffer).containsExactly(0);
          world.receive(Span.of(buffer), 0, 1).join();
          assertThat(buffer).containsExactly(5);
        });
  }

  @Test
  void invalidMessagesAreReportedAndLeaveBufferUnchanged() {
    Job.run(
        3,
        world -> {
          int[] buffer = {-1, -1};
          for (int count : new int[] {3, 500_000}) {
            FailureAssertions.assertFailsByNextCall(
                world,
                copy -> sendFromRank0ToRank1(copy, Span.of(new int[count]), Span.of(buffer)),
                "from rank 0 with tag 4 would be truncated",
                count + " elements",
                "INT32[2]");
          }
          FailureAssertions.assertFailsByNextCall(
              world,
              copy -> sendFromRank0ToRank1(copy, Span.of(new float[2]), Span.of(buffer)),
              "holds FLOAT32[2], not INT32");
          assertThat(buffer).containsExactly(-1, -1);
          FailureAssertions.assertFailsByNextCall(
              world,
              copy -> {
                copy.send(Span.of(buffer), copy.rank(), 0).join();
                copy.receive(Codec.STRING, copy.rank(), 0).join();
              },
              "holds INT32[2], not an object");
          FailureAssertions.assertFailsOnAllRanks(
              world, copy -> copy.send(Span.of(buffer), 3, 0).join(), "to is 3");
          FailureAssertions.assertFailsOnAllRanks(
              world, copy -> copy.send(Span.of(buffer), ANY, 0).join(), "to is -1");
          FailureAssertions.assertFailsOnAllRanks(
              world, copy -> copy.send(Span.of(buffer), 0, ANY).join(), "tag is -1");
          FailureAssertions.assertFailsOnAllRanks(
              world, copy -> copy.probe(0, -2).join(), "tag is -2");
          FailureAssertions.assertFailsOnAllRanks(
              world, copy -> copy.receive((Span) null, 0, 0).join(), "data is null");
        });
  }

  @Test
  void statisticsCountCallsBytesAndTime() {
    Job.run(
        2,
        world -> {
          world.barrier().join();
          Communicator other = world.duplicate().join();
          Statistics statistics = world.measure();
          other.allReduce(1, Op.SUM).join();
          assertThat(statistics.calls()).isZero();
          assertThat(statistics.time()).isZero();

          sendFromRank0ToRank1(world, Span.of(new int[25]), Span.of(new int[99]));
          world.using("bcast=linear").broadcast(Span.of(new long[3]), 0).join();
          assertThat(statistics.calls()).isEqualTo(2);
          assertThat(statistics.bytesSent()).isEqualTo(world.rank() == 0 ? 124 : 0);
          assertThat(statistics.bytesReceivedFrom(0)).isEqualTo(world.rank() == 1 ? 124 : 0);
          assertThat(statistics.time()).isPositive();

          world.halo(Grid.of(8)).join(); // One call, of several operations.
          assertThat(world.measure().calls()).isEqualTo(3);
        });
  }

  private static void sendFromRank0ToRank1(Communicator world, Span data, Span buffer) {
    if (world.rank() == 0) {
      world.send(data, 1, 4).join();
    } else if (world.rank() == 1) {
      world.receive(buffer, 0, 4).join();
    }
  }

  private static int[] createFilledArray(int count, int value) {
    int[] values = new int[count];
    Arrays.fill(values, value);
    return values;
  }
}
