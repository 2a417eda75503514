package dev.tutti.tests.mesh;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.Codec;
import dev.tutti.Communicator;
import dev.tutti.Job;
import dev.tutti.data.Span;
import dev.tutti.tests.SlowCodec;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.IntStream;
import net.openhft.chronicle.bytes.BytesIn;
import net.openhft.chronicle.bytes.BytesOut;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ObjectsTest {
  private record TextPayload(int sourceRank, String text) {
    static TextPayload of(int author, int length) {
      return new TextPayload(author, Character.toString('a' + author).repeat(length));
    }
  }

  private static final Codec<TextPayload> PAYLOAD_CODEC = Codec.ofRecord(TextPayload.class);

  /** Writes two ints. Throws on writing 1 and on reading 2, and reads 3 incompletely. */
  static final Codec<Integer> FAILING_CODEC =
      new Codec<>() {
        @Override
        public void write(BytesOut<?> out, Integer value) {
          if (value == 1) {
            throw new ArithmeticException("cannot write one");
          }
          out.writeInt(value).writeInt(value);
        }

        @Override
        public Integer read(BytesIn<?> in) {
          int value = in.readInt();
          if (value == 2) {
            throw new ArithmeticException("cannot read two");
          }
          return value == 3 ? value : in.readInt();
        }
      };

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 4, 5})
  void objectsOfEverySizeReachEveryRoot(int rankCount) {
    Job.run(
        rankCount,
        world -> {
          // Lengths around the limits for an object that is inlined in its header.
          int[] lengths =
              IntStream.concat(IntStream.range(30, 60), IntStream.range(225, 255)).toArray();
          List<CompletableFuture<?>> checks = new ArrayList<>();
          for (int length : lengths) {
            checks.add(startObjectCalls(world, length % rankCount, length));
          }
          checks.add(startObjectCalls(world, 0, 0));
          checks.add(startObjectCalls(world, rankCount - 1, 700_000));
          checks.forEach(CompletableFuture::join);
        });
  }

  /**
   * Encodes a count as that many blocks of longs, each filled with its index and checked on
   * reading.
   */
  private static final class LongBlocksCodec implements Codec<Integer> {
    static final int LONGS = 1 << 17;

    @Override
    public void write(BytesOut<?> out, Integer count) {
      out.writeInt(count);
      long[] block = new long[LONGS];
      for (int n = 0; n < count; n++) {
        Arrays.fill(block, n);
        Codec.LONGS.write(out, block);
      }
    }

    @Override
    public Integer read(BytesIn<?> in) {
      int count = in.readInt();
      long[] block = new long[LONGS];
      for (int n = 0; n < count; n++) {
        Arrays.fill(block, n);
        assertThat(Arrays.mismatch(Codec.LONGS.read(in), block)).isEqualTo(-1);
      }
      return count;
    }
  }

  @Test
  @Tag("soak")
  @Timeout(600)
  void objectMayExceedMaxArraySize() {
    int blockCount = 2100;
    var codec = new LongBlocksCodec();
    Job.run(
        2,
        world -> {
          int local = world.rank() == 0 ? blockCount : 1;
          if (world.rank() == 0) {
            world.send(local, codec, 1, 0).join();
          } else {
            assertThat(world.receive(codec, 0, 0).join()).isEqualTo(blockCount);
          }
          assertThat(world.broadcast(local, codec, 0).join()).isEqualTo(blockCount);
          assertThat(world.gather(local, codec, 1).join())
              .isEqualTo(world.rank() == 1 ? List.of(blockCount, 1) : List.of());
          assertThat(world.allGather(local, codec).join()).containsExactly(blockCount, 1);
        });
  }

  private static CompletableFuture<?> startObjectCalls(Communicator world, int root, int length) {
    List<TextPayload> all =
        IntStream.range(0, world.size())
            .mapToObj(rank -> TextPayload.of(rank, rank == root ? length : rank))
            .toList();
    TextPayload local = all.get(world.rank());
    boolean atRoot = world.rank() == root;
    var posted =
        atRoot
            ? world.receive(PAYLOAD_CODEC, root, length)
            : CompletableFuture.completedFuture(all.get(root));
    return CompletableFuture.allOf(
        posted.thenAccept(payload -> assertThat(payload).isEqualTo(all.get(root))),
        atRoot ? world.send(local, PAYLOAD_CODEC, root, length) : posted,
        world
            .broadcast(atRoot ? local : null, PAYLOAD_CODEC, root)
            .thenAccept(payload -> assertThat(payload).isEqualTo(all.get(root))),
        world
            .gather(local, PAYLOAD_CODEC, root)
            .thenAccept(payloads -> assertThat(payloads).isEqualTo(atRoot ? all : List.of())),
        world
            .allGather(local, PAYLOAD_CODEC)
            .thenAccept(payloads -> assertThat(payloads).isEqualTo(all)),
        world
            .scatter(atRoot ? all : null, PAYLOAD_CODEC, root)
            .thenAccept(payload -> assertThat(payload).isEqualTo(local)),
        world
            .allToAll(
                all.stream().map(payload -> new TextPayload(world.rank(), payload.text)).toList(),
                PAYLOAD_CODEC)
            .thenAccept(payloads ->
                assertThat(payloads)
                    .isEqualTo(
                        all.stream()
                            .map(payload -> new TextPayload(payload.sourceRank, local.text))
                            .toList())));
  }

  @Test
  void scatterAndAllToAllFailOnAllRanksWithTheCause() {
    Job.run(
        3,
        world -> {
          List<Integer> tooFew = Collections.nCopies(world.rank() == 1 ? 2 : 3, 0);
          String expected = "values has 2 objects, but there are 3 ranks";
          FailureAssertions.assertFailsByNextCall(
              world, copy -> copy.scatter(tooFew, Codec.INTEGER, 1).join(), expected);
          FailureAssertions.assertFailsByNextCall(
              world, copy -> copy.allToAll(tooFew, Codec.INTEGER).join(), expected);
          FailureAssertions.assertFailsByNextCall(
              world,
              copy -> copy.scatter(List.of(0, 0, 1), FAILING_CODEC, 1).join(),
              "cannot write one");
          FailureAssertions.assertFailsByNextCall(
              world,
              copy ->
                  (world.rank() == 0
                          ? copy.allToAll(List.of(0, 0, 0), Codec.INTEGER)
                          : copy.allGather(0, Codec.INTEGER))
                      .join(),
              "allToAll",
              "allGather");
        });
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4})
  void exactSumIsIndependentOfRankCount(int rankCount) {
    var random = new Random(5);
    double[] terms =
        random.doubles(999, -1, 1).map(x -> Math.scalb(x, random.nextInt(200) - 100)).toArray();
    double exact =
        Arrays.stream(terms)
            .mapToObj(BigDecimal::new)
            .reduce(BigDecimal.ZERO, BigDecimal::add)
            .doubleValue();
    Job.run(
        rankCount,
        world -> {
          assertThat(world.exactSum(getLocalTerms(world, 1e16, 1, -1e16, 1)).join()).isEqualTo(2.0);
          assertThat(world.using("allreduce=ring").exactSum(getLocalTerms(world, terms)).join())
              .isEqualTo(exact);
          assertThat(world.exactSum(getLocalTerms(world)).join()).isZero();
        });
  }

  private static Span getLocalTerms(Communicator world, double... terms) {
    int first = world.rank() * terms.length / world.size();
    return Span.of(terms).slice(first, (world.rank() + 1) * terms.length / world.size() - first);
  }

  /**
   * The thread that closes the job decodes while no operation is pending. The longer delay exceeds
   * the shutdown protocol's timeout.
   */
  @ParameterizedTest
  @CsvSource({"15, 16", "2500, 2"})
  @Tag("slow")
  void callsChainedAfterDecodingCompleteDuringShutdown(int readMs, int rounds) {
    var slow = new SlowCodec(Duration.ofMillis(readMs));
    var results = new ConcurrentLinkedQueue<CompletableFuture<List<Integer>>>();
    Job.run(
        2,
        world -> {
          var last = world.allGather(1, slow);
          for (int round = 1; round < rounds; round++) {
            last = last.thenCompose(both -> world.allGather(both.get(0) + both.get(1), slow));
          }
          results.add(last);
        });
    assertThat(results)
        .hasSize(2)
        .allSatisfy(
            last -> assertThat(last.join()).containsExactly(1 << (rounds - 1), 1 << (rounds - 1)));
  }

  @Test
  void codecFailureIsReportedOnEveryRank() {
    Job.run(
        3,
        world -> {
          int rank = world.rank();
          FailureAssertions.assertFailsOnAllRanks(
              world,
              local -> local.broadcast(1, FAILING_CODEC, 2).join(),
              "cannot write one",
              "ObjectsTest");
          FailureAssertions.assertFailsOnAllRanks(
              world,
              local -> local.allGather(rank == 1 ? 2 : 0, FAILING_CODEC).join(),
              "cannot read two",
              "sent by rank 1");
          FailureAssertions.assertFailsByNextCall(
              world,
              local -> local.gather(rank == 2 ? 3 : 0, FAILING_CODEC, 0).join(),
              "read too little: 4 of the 8 bytes",
              "sent by rank 2");
          FailureAssertions.assertFailsOnAllRanks(
              world,
              local ->
                  (rank == 0
                          ? local.gather(0, FAILING_CODEC, 0)
                          : local.allGather(0, FAILING_CODEC))
                      .join(),
              "gather(object, root 0)",
              "allGather(object)");
          FailureAssertions.assertFailsOnAllRanks(
              world, local -> local.gather(0, FAILING_CODEC, 3).join(), "root is 3");
          FailureAssertions.assertFailsOnAllRanks(
              world,
              local ->
                  local.exactSum(rank == 0 ? Span.of(new int[1]) : Span.of(new double[1])).join(),
              "FLOAT64");
        });
  }
}
