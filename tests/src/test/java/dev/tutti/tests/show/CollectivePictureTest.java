package dev.tutti.tests.show;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.Halo;
import dev.tutti.Job;
import dev.tutti.Plan;
import dev.tutti.Route;
import dev.tutti.data.Layout;
import dev.tutti.data.Op;
import dev.tutti.data.Span;
import dev.tutti.show.Picture;
import dev.tutti.show.access.PictureAccess;
import dev.tutti.show.model.Drawing;
import dev.tutti.show.model.Drawing.TrafficLink;
import dev.tutti.show.model.DrawnStep;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class CollectivePictureTest {
  @Test
  void planOnANonContiguousSpanIsDrawnInTheSpansOwnOffsets() {
    Job.run(
        2,
        world -> {
          Span column = Span.of(new double[64]).selectStrided(8, 1, 8);
          Plan plan = world.using("bcast=linear").plans().broadcast(column, 0);

          Drawing drawing = awaitDrawing(plan.picture());

          assertThat(drawing.traffic()).containsExactly(new TrafficLink(0, 1, 1, 64));
          assertThat(drawing.ranks().getLast().steps())
              .map(DrawnStep::action)
              .anyMatch(action -> action.contains("[0..64) ← message"));
        });
  }

  @Test
  void everyRankReceivesAllSchedulesOfPlanHaloAndRoute() {
    Job.run(
        3,
        world -> {
          int rank = world.rank();
          Layout out = Layout.of(new int[] {1, 2, 3});
          Layout in = Layout.of(new int[] {rank + 1, rank + 1, rank + 1});
          Plan plan =
              world
                  .using("alltoallv=scattered")
                  .plans()
                  .allToAll(Span.of(new int[6]), out, Span.of(new int[3 * rank + 3]), in);
          assertThat(awaitDrawing(plan.picture()).traffic())
              .hasSize(6)
              .contains(new TrafficLink(2, 0, 1, 4), new TrafficLink(0, 2, 1, 12));
          plan.run();

          // Each rank owns three items, and has ghosts of the first and the last of the next
          // rank's.
          long next = (rank + 1) % 3 * 3L;
          Halo halo =
              world
                  .halo(
                      new long[] {3L * rank, 3L * rank + 1, 3L * rank + 2, next, next + 2},
                      BitSet.valueOf(new long[] {0b11000}))
                  .join();
          double[] field = {rank, rank, rank, -1, -1};
          Drawing synchronization = awaitDrawing(halo.picture(Span.of(field)));
          assertThat(synchronization.traffic()).hasSize(3).contains(new TrafficLink(1, 0, 1, 16));
          assertThat(synchronization.ranks().get(2).steps())
              .map(DrawnStep::action)
              .anyMatch(action -> action.contains("field0["));
          assertThat(awaitDrawing(halo.planAccumulate(Op.SUM, Span.of(field)).picture()).traffic())
              .contains(new TrafficLink(0, 1, 1, 16));
          assertThat(field).containsExactly(rank, rank, rank, -1, -1);

          Route route = world.route(new int[rank]).join();
          Drawing routing =
              awaitDrawing(
                  route.picture(Span.of(new long[rank]), Span.of(new long[route.receivedCount()])));
          assertThat(routing.traffic())
              .isEqualTo(List.of(new TrafficLink(1, 0, 1, 8), new TrafficLink(2, 0, 1, 16)));
        });
  }

  private static Drawing awaitDrawing(CompletableFuture<Picture> picture) {
    return PictureAccess.getDrawings(picture.join()).getFirst();
  }
}
