package dev.tutti.tests.mesh;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.Communicator;
import dev.tutti.Grid;
import dev.tutti.Halo;
import dev.tutti.Job;
import dev.tutti.Plan;
import dev.tutti.Statistics;
import dev.tutti.data.Datatype;
import dev.tutti.data.Op;
import dev.tutti.data.Span;
import dev.tutti.tests.Jobs;
import dev.tutti.tests.mesh.RandomMesh.ItemLocation;
import java.lang.foreign.Arena;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HaloTest {
  private static final List<String> SPECS =
      List.of("halo=direct", "halo=sendrecv", "halo=direct", "halo=blocked:block=1000");

  /** Neither commutative nor associative, so that only one order gives the expected result. */
  private static final Op FOLD =
      Op.ordered(
          "fold",
          (left, right, count) -> {
            for (long i = 0; i < count; i++) {
              right.setAtIndex(
                  JAVA_LONG,
                  i,
                  31 * left.getAtIndex(JAVA_LONG, i) + right.getAtIndex(JAVA_LONG, i));
            }
          });

  private static long getInitialValue(ItemLocation location) {
    return 1_000_003L * (location.rank() + 1) + location.index();
  }

  private static long[] getFieldValues(RandomMesh mesh, int rank, IntPredicate refreshed) {
    return IntStream.range(0, mesh.getItemCount(rank))
        .mapToLong(index ->
            getInitialValue(
                refreshed.test(index)
                    ? mesh.findOwner(rank, index)
                    : new ItemLocation(rank, index)))
        .toArray();
  }

  @ParameterizedTest
  @CsvSource({"1, ipc", "2, ipc", "3, udp", "5, ipc"})
  void randomMeshesAgreeWithTheReference(int rankCount, String transport) {
    Jobs.runThreads(
        rankCount,
        transport,
        world -> {
          for (int seed = 0; seed < 24; seed++) {
            var mesh = new RandomMesh(rankCount, 100L * rankCount + seed);
            try (Halo halo = mesh.createHalo(world.using(SPECS.get(seed % SPECS.size())), seed)) {
              assertSynchronizes(world, mesh, halo, _ -> true);
              assertAccumulates(world.rank(), mesh, halo);
              var chosen = new BitSet();
              IntStream.range(0, mesh.getItemCount(world.rank()))
                  .filter(index -> (index + world.rank()) % 3 > 0)
                  .forEach(chosen::set);
              assertSynchronizes(world, mesh, halo.subset(chosen).join(), chosen::get);
            } catch (AssertionError e) {
              throw new AssertionError("seed " + seed, e);
            }
          }
        });
  }

  /** Synchronizes one field concurrently with three of mixed types, widths and kinds of memory. */
  private static void assertSynchronizes(
      Communicator world, RandomMesh mesh, Halo halo, IntPredicate refreshed) {
    long[] before = getFieldValues(mesh, world.rank(), _ -> false);
    long[] after = getFieldValues(mesh, world.rank(), refreshed);
    long[] singleField = before.clone();
    byte[] triples = encodeTriples(before);
    Span shared = world.allocate(Datatype.INT64, before.length, Arena.ofAuto());
    Span checked = Span.of(Arena.ofAuto().allocate(JAVA_LONG, before.length), Datatype.INT64);
    shared.segment().copyFrom(Span.of(before).segment());
    checked.segment().copyFrom(shared.segment());
    var first = halo.synchronize(Span.of(singleField));
    halo.synchronize(Span.of(triples).as(Datatype.INT8.times(3)), shared, checked).join();
    first.join();
    assertThat(singleField).isEqualTo(after);
    assertThat(triples).isEqualTo(encodeTriples(after));
    assertThat(shared.segment().toArray(JAVA_LONG)).isEqualTo(after);
    assertThat(checked.segment().toArray(JAVA_LONG)).isEqualTo(after);
  }

  private static byte[] encodeTriples(long[] values) {
    byte[] triples = new byte[3 * values.length];
    for (int i = 0; i < triples.length; i++) {
      triples[i] = (byte) (values[i / 3] >> (8 * (i % 3)));
    }
    return triples;
  }

  private static void assertAccumulates(int rank, RandomMesh mesh, Halo halo) {
    long[] folded = getFieldValues(mesh, rank, _ -> false);
    long[] summed = folded.clone();
    double[] pairs =
        IntStream.range(0, 2 * folded.length)
            .mapToDouble(i -> 1.0 / (summed[i / 2] + i % 2))
            .toArray();
    long[] expectedFolds = folded.clone();
    long[] expectedSums = folded.clone();
    double[] expectedPairs = pairs.clone();
    for (ItemLocation ghost : mesh.findGhostsOwnedBy(rank)) {
      int owner = mesh.findOwner(ghost.rank(), ghost.index()).index();
      expectedFolds[owner] = 31 * expectedFolds[owner] + getInitialValue(ghost);
      expectedSums[owner] += getInitialValue(ghost);
      expectedPairs[2 * owner] += 1.0 / getInitialValue(ghost);
      expectedPairs[2 * owner + 1] += 1.0 / (getInitialValue(ghost) + 1);
    }
    halo.planAccumulate(FOLD, Span.of(folded)).run();
    halo.accumulate(Op.SUM, Span.of(summed), Span.of(pairs).as(Datatype.FLOAT64.times(2))).join();
    assertThat(folded).isEqualTo(expectedFolds);
    assertThat(summed).isEqualTo(expectedSums);
    assertThat(pairs).isEqualTo(expectedPairs);
  }

  @Test
  void halosAndTheirPlansStartInAnyOrder() {
    Job.run(
        3,
        world -> {
          var mesh = new RandomMesh(3, 5);
          Halo one = mesh.createHalo(world, 0);
          Halo other = mesh.createHalo(world, 1);
          List<long[]> fields =
              IntStream.range(0, 3)
                  .mapToObj(_ -> getFieldValues(mesh, world.rank(), _ -> false))
                  .toList();
          Plan plan = one.planSynchronize(Span.of(fields.get(2)));
          IntStream.range(0, 3)
              .map(position -> (position + world.rank()) % 3)
              .mapToObj(n ->
                  n == 2
                      ? plan.start()
                      : (n == 0 ? one : other).synchronize(Span.of(fields.get(n))))
              .toList()
              .forEach(pending -> pending.join());
          fields.forEach(
              field -> assertThat(field).isEqualTo(getFieldValues(mesh, world.rank(), _ -> true)));
        });
  }

  @Test
  void planAllocatesNothing() {
    Job.run(
        2,
        world -> {
          Grid grid = Grid.of(16, 16).periodic(true, true);
          int size = grid.block(world.rank(), 2).size();
          Plan plan =
              world
                  .halo(grid)
                  .join()
                  .planSynchronize(Span.of(new double[size]), Span.of(new int[size]));
          Jobs.assertRunsWithoutAllocating(plan);
        });
  }

  @Test
  void statisticsCountPhasesAndNeighbours() {
    Job.run(
        3,
        world -> {
          Grid grid = Grid.of(100, 30).cutInto(1, 3);
          Span field = Span.of(new double[grid.block(world.rank(), 3).size()]);
          Halo halo = world.halo(grid).join();
          Plan plan = halo.planSynchronize(field);
          halo.synchronize(field).join();
          Statistics statistics = halo.measure();
          halo.synchronize(field).join();
          plan.run();
          world.barrier().join();

          assertThat(halo.neighbours())
              .isEqualTo(world.rank() == 1 ? new int[] {0, 2} : new int[] {1});
          assertThat(statistics.calls()).isEqualTo(2);
          for (int rank = 0; rank < 3; rank++) {
            long bytes = Math.abs(rank - world.rank()) == 1 ? 1600 : 0;
            assertThat(statistics.bytesSentTo(rank)).isEqualTo(bytes);
            assertThat(statistics.bytesReceivedFrom(rank)).isEqualTo(bytes);
          }
          assertThat(List.of(statistics.packTime(), statistics.waitTime(), statistics.unpackTime()))
              .allMatch(time -> time.isPositive());
          assertThat(statistics.toString()).startsWith("2 calls").contains("1600 B sent");
        });
  }

  @Test
  void contiguousRunsAreNotPacked() {
    Job.run(
        2,
        world -> {
          Grid grid = Grid.of(8, 100).cutInto(2, 1);
          Halo halo = world.halo(grid).join();
          Statistics statistics = halo.measure();
          halo.synchronize(Span.of(new double[grid.block(world.rank(), 2).size()])).join();
          assertThat(statistics.bytesSent()).isEqualTo(800);
          assertThat(statistics.packTime().plus(statistics.unpackTime())).isZero();
        });
  }
}
