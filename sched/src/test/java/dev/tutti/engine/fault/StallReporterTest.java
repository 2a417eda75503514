package dev.tutti.engine.fault;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.engine.control.ControlMessage;
import dev.tutti.engine.state.Group;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class StallReporterTest {
  private static final long SECOND_NS = TimeUnit.SECONDS.toNanos(1);

  private final List<String> printed = new ArrayList<>();
  private final List<Integer> destinations = new ArrayList<>();
  private long nowNs;

  private StallReporter createReporter(int rank) {
    return new StallReporter(
        rank, (destination, _) -> destinations.add(destination), () -> nowNs, printed::add);
  }

  @Test
  void printsOneCauseOnceUntilTheStallHasDoubled() {
    StallReporter reporter = createReporter(0);
    reporter.print(new ControlMessage.StallReport("rank 2", 30 * SECOND_NS, "first"));
    nowNs += SECOND_NS;
    reporter.print(new ControlMessage.StallReport("rank 2", 30 * SECOND_NS, "duplicate"));
    reporter.print(new ControlMessage.StallReport("rank 3", 30 * SECOND_NS, "other cause"));
    nowNs += 29 * SECOND_NS;
    reporter.print(new ControlMessage.StallReport("rank 2", 60 * SECOND_NS, "doubled"));
    assertThat(printed).containsExactly("first", "other cause", "doubled");
  }

  @Test
  void lowestOtherRankPrintsWhenRankZeroIsUnreachable() {
    for (int rank = 1; rank < 3; rank++) {
      var group = new Group(1, 0, "world", new int[] {0, 1, 2}, rank, 3, 0);
      var stall = new ControlMessage.StallReport("rank 0", SECOND_NS, "from rank " + rank);
      createReporter(rank).report(stall, group, true);
      createReporter(rank).report(stall, group, false);
    }
    assertThat(destinations).containsExactly(0, 0);
    assertThat(printed).containsExactly("from rank 1");
  }
}
