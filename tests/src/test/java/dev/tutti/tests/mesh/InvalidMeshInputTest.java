package dev.tutti.tests.mesh;

import static dev.tutti.tests.mesh.FailureAssertions.assertFailsByNextCall;
import static dev.tutti.tests.mesh.FailureAssertions.assertFailsOnAllRanks;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.Communicator;
import dev.tutti.Grid;
import dev.tutti.Halo;
import dev.tutti.Halo.Neighbour;
import dev.tutti.Job;
import dev.tutti.Route;
import dev.tutti.data.Datatype;
import dev.tutti.data.Op;
import dev.tutti.data.Span;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.junit.jupiter.api.Test;

/** In each case only some of the three ranks pass invalid input. */
class InvalidMeshInputTest {
  private static final BitSet SECOND_ITEM = BitSet.valueOf(new long[] {0b10});

  @Test
  void invalidIdsFailSetupOnEveryRank() {
    Job.run(
        3,
        world -> {
          int rank = world.rank();
          assertFailsOnAllRanks(
              world,
              copy -> copy.halo(new long[] {rank, rank == 2 ? 77 : 0}, SECOND_ITEM).join(),
              "id 77 has no owner",
              "rank 2");
          assertFailsOnAllRanks(
              world,
              copy -> copy.halo(new long[] {rank % 2, 1}, SECOND_ITEM).join(),
              "id 0 has two owners",
              "item 0 of rank 0",
              "item 0 of rank 2");
          assertFailsOnAllRanks(
              world,
              copy -> copy.halo(new long[] {rank, rank == 1 ? 1 : -1}, new BitSet()).join(),
              "id 1 has two owners",
              "item 1 of rank 1");
          assertFailsOnAllRanks(
              world,
              copy ->
                  copy.halo(rank == 1 ? new long[] {1} : new long[] {rank, 1}, SECOND_ITEM).join(),
              "ghosts marks item 1");
          assertFailsOnAllRanks(
              world,
              copy -> copy.halo(new long[] {rank, 0}, rank == 0 ? null : SECOND_ITEM).join(),
              "ghosts is null");
          assertFailsOnAllRanks(
              world,
              copy -> copy.halo(Grid.of(9).ghostWidth(rank == 2 ? 2 : 1)).join(),
              "ghost width 1",
              "ghost width 2");
          assertFailsOnAllRanks(
              world,
              copy ->
                  createRingHalo(copy)
                      .subset(BitSet.valueOf(new long[] {rank == 1 ? 8 : 1}))
                      .join(),
              "items marks item 3");
        });
  }

  @Test
  void invalidListsFailSetupOnEveryRank() {
    Job.run(
        3,
        world -> {
          assertListsRejected(
              world,
              List.of(createNeighbour(1, 0, 1, 2)),
              "the lists disagree",
              "rank 1 shares 1 items with rank 0, which lists 2");
          assertListsRejected(
              world,
              List.of(createNeighbour(1, 0, 1), createNeighbour(2, 0)),
              "rank 0 shares 1 items with rank 2, which lists 0");
          assertListsRejected(
              world,
              List.of(createNeighbour(1, 0, 2)),
              "at index 0: rank 1 shares id 11 with rank 0, whose ghost has id 12");
          assertListsRejected(
              world, List.of(createNeighbour(1, 0, 3)), "ghosts[0] for rank 1 is 3");
          assertListsRejected(
              world, List.of(createNeighbour(1, -1, 1)), "shared[0] for rank 1 is -1");
          assertListsRejected(world, List.of(createNeighbour(3, 0, 1)), "a neighbour's rank is 3");
          assertListsRejected(
              world,
              List.of(createNeighbour(1, 0, 1), createNeighbour(1, 0, 2)),
              "rank 1 is listed as a neighbour twice");
          assertListsRejected(
              world,
              List.of(createNeighbour(1, 0, 1), createNeighbour(2, 0, 1)),
              "item 1 is listed as a ghost twice");
          assertListsRejected(
              world, List.of(createNeighbour(1, 1, 1)), "item 1 is a ghost, but is also shared");
        });
  }

  /**
   * Valid lists for rank 0 share item 0 with rank 1 and have item 1 as a ghost. Rank 2 has no
   * neighbours.
   */
  private static void assertListsRejected(
      Communicator world, List<Neighbour> first, String... expectedTexts) {
    List<Neighbour> lists =
        List.of(first, List.of(createNeighbour(0, 1, 0)), List.<Neighbour>of()).get(world.rank());
    assertFailsOnAllRanks(
        world, copy -> copy.halo(new long[] {10, 11, 12}, lists).join(), expectedTexts);
  }

  private static Neighbour createNeighbour(int rank, int shared, int... ghosts) {
    return new Neighbour(rank, new int[] {shared}, ghosts);
  }

  @Test
  void invalidFieldsAreReportedAndUnchanged() {
    Job.run(
        3,
        world -> {
          boolean isFaulty = world.rank() == 1;
          int[] cells = {-1, world.rank(), -1};
          Span field = Span.of(cells);
          assertFailsOnAllRanks(
              world,
              copy ->
                  createRingHalo(copy)
                      .synchronize(field, Span.of(new int[isFaulty ? 6 : 3]))
                      .join(),
              "field 1 is INT32[6], but the halo has 3 items");
          assertFailsOnAllRanks(
              world,
              copy ->
                  createRingHalo(copy)
                      .synchronize(field, isFaulty ? field : Span.of(new int[3]))
                      .join(),
              "fields 0 and 1 overlap");
          assertFailsOnAllRanks(
              world,
              copy ->
                  createRingHalo(copy)
                      .synchronize(field, isFaulty ? null : Span.of(new int[3]))
                      .join(),
              "field 1 is null");
          assertFailsOnAllRanks(
              world,
              copy -> createRingHalo(copy).accumulate(Op.BIT_OR, Span.of(new float[3])).join(),
              "cannot reduce FLOAT32");

          assertFailsOnAllRanks(
              world,
              copy ->
                  createRingHalo(copy)
                      .synchronize(isFaulty ? field.as(Datatype.FLOAT32) : field)
                      .join(),
              "synchronize(FLOAT32)",
              "synchronize(INT32)",
              "the halo of call 1");
          assertThat(cells[1]).isEqualTo(world.rank());
          if (isFaulty) {
            assertThat(cells).containsExactly(-1, 1, -1);
          }
          assertFailsOnAllRanks(
              world,
              copy ->
                  createRingHalo(isFaulty ? copy.using("halo=sendrecv") : copy)
                      .synchronize(field)
                      .join(),
              "using halo=sendrecv");
          assertFailsOnAllRanks(
              world,
              copy -> {
                Halo halo = createRingHalo(copy);
                if (isFaulty) {
                  halo.close();
                }
                halo.synchronize(field).join();
              },
              "it is closed");
        });
  }

  private static Halo createRingHalo(Communicator world) {
    return world.halo(Grid.of(3).periodic(true)).join();
  }

  @Test
  void invalidRouteArgumentsAreReported() {
    Job.run(
        3,
        world -> {
          boolean isFaulty = world.rank() == 1;
          assertFailsOnAllRanks(
              world,
              copy -> copy.route(new int[] {0, isFaulty ? 3 : 2}).join(),
              "element 1 has the target 3, but the ranks are 0 to 2");
          assertFailsOnAllRanks(
              world,
              copy -> copy.route(new int[][] {{0, 1}, {}, {isFaulty ? -1 : 0}}).join(),
              "element 2 has the target -1");
          assertFailsOnAllRanks(
              world,
              copy -> copy.route(new int[][] {isFaulty ? null : new int[0]}).join(),
              "targets[0] is null");
          Span one = Span.of(new int[1]);
          assertFailsByNextCall(
              world,
              copy ->
                  createRouteToNextRank(copy)
                      .toTargets(Span.of(new int[isFaulty ? 2 : 1]), one)
                      .join(),
              "in has 2 elements, but must have 1");
          assertFailsByNextCall(
              world,
              copy ->
                  createRouteToNextRank(copy)
                      .fromTargets(one, Span.of(new int[isFaulty ? 0 : 1]))
                      .join(),
              "out is INT32[0]",
              "sentCount()");
          assertFailsByNextCall(
              world,
              copy ->
                  createRouteToNextRank(copy)
                      .toTargets(one, isFaulty ? one : Span.of(new int[1]))
                      .join(),
              "overlap");
          assertFailsByNextCall(
              world,
              copy ->
                  createRouteToNextRank(copy)
                      .toTargets(one, isFaulty ? Span.of(new float[1]) : Span.of(new int[1]))
                      .join(),
              "same type");
          assertFailsByNextCall(
              world,
              copy ->
                  createRouteToNextRank(copy)
                      .toTargets(isFaulty ? List.of() : List.of(0), ObjectsTest.FAILING_CODEC)
                      .join(),
              "in has 0 elements");
          assertFailsByNextCall(
              world,
              copy ->
                  createRouteToNextRank(copy)
                      .toTargets(List.of(isFaulty ? 1 : 0), ObjectsTest.FAILING_CODEC)
                      .join(),
              "cannot write one");
          assertFailsByNextCall(
              world,
              copy ->
                  createRouteToNextRank(copy)
                      .fromTargets(List.of(isFaulty ? 3 : 0), ObjectsTest.FAILING_CODEC)
                      .join(),
              "read too little",
              "sent by rank 1");
        });
  }

  private static Route createRouteToNextRank(Communicator world) {
    return world.route(new int[] {(world.rank() + 1) % world.size()}).join();
  }

  @Test
  void mismatchedPeerListsAreDetected() {
    Job.run(
        3,
        world -> {
          int rank = world.rank();
          int[] partner = rank == 2 ? new int[0] : new int[] {1 - rank};
          assertFailsByNextCall(
              world,
              copy ->
                  copy.sparseAllToAll(partner, createSpans(partner, 0), createSpans(partner, rank))
                      .join(),
              "Rank 0 sent 0 bytes where rank 1 expected 4");
          int[] asymmetricPeers = rank == 0 ? partner : new int[0];
          assertFailsByNextCall(
              world,
              copy ->
                  copy.sparseAllToAll(
                          asymmetricPeers,
                          createSpans(asymmetricPeers, 1),
                          createSpans(asymmetricPeers, 1))
                      .join(),
              "sparseAllToAll",
              "ank 0",
              "ank 1");
          assertFailsByNextCall(
              world,
              copy ->
                  copy.sparseAllToAll(
                          asymmetricPeers, createSpans(asymmetricPeers, 1), Datatype.INT32)
                      .join(),
              "sparseAllToAll",
              "ank 0",
              "ank 1");
          assertFailsByNextCall(
              world,
              copy ->
                  copy.sparseAllToAll(
                          asymmetricPeers, createSpans(asymmetricPeers, 500_000), Datatype.INT32)
                      .join(),
              "Rank 0 sent a message that rank 1's call does not expect");
          int[] duplicatePeers = {0, 0};
          assertFailsOnAllRanks(
              world,
              copy ->
                  copy.sparseAllToAll(
                          duplicatePeers, createSpans(duplicatePeers, 1), Datatype.INT32)
                      .join(),
              "rank 0 is listed as a peer twice");
          assertFailsOnAllRanks(
              world,
              copy ->
                  copy.sparseAllToAll(new int[] {0}, createSpans(duplicatePeers, 1), Datatype.INT32)
                      .join(),
              "in has 2 spans, but there are 1 peers");
        });
  }

  private static Span[] createSpans(int[] peers, int count) {
    return Arrays.stream(peers).mapToObj(_ -> Span.of(new int[count])).toArray(Span[]::new);
  }
}
