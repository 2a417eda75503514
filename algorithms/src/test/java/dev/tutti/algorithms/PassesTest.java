package dev.tutti.algorithms;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.compile.Compiler;
import dev.tutti.compile.Compiler.Pass;
import dev.tutti.compile.Dag;
import dev.tutti.dsl.Algorithm;
import dev.tutti.dsl.access.DslAccess;
import dev.tutti.schedule.Opcode;
import dev.tutti.schedule.Schedule;
import dev.tutti.schedule.Step;
import dev.tutti.verify.Scenario;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Prints the effect of each compiler pass on the dense catalogue, on 12 ranks and 1 MiB. */
class PassesTest {
  private record Cost(long steps, long edges, long localMib, long scratchMib) {}

  @Test
  void everyPassSavesStepsAndEdges() {
    List<Dag> dags = new ArrayList<>();
    for (Algorithm entry : Catalogue.all()) {
      if (entry.collective().dense() && !entry.collective().slotPerBlock()) {
        Scenario scenario = Scenario.of(entry, 12, 1 << 20);
        for (int rank = 0; rank < scenario.ranks(); rank++) {
          dags.add(DslAccess.writeDag(entry, scenario.call(rank), rank, scenario.placement()));
        }
      }
    }
    Cost best = computeCost(dags, EnumSet.allOf(Pass.class));
    IO.println("all passes: " + best);
    for (Pass pass : Pass.values()) {
      Cost without = computeCost(dags, EnumSet.complementOf(EnumSet.of(pass)));
      IO.println("without " + pass + ": " + without);
      assertThat(without.steps).as("steps without %s", pass).isGreaterThan(best.steps);
      assertThat(without.edges).as("edges without %s", pass).isGreaterThan(best.edges);
    }
  }

  private static Cost computeCost(List<Dag> dags, Set<Pass> passes) {
    long steps = 0;
    long edges = 0;
    long local = 0;
    long scratch = 0;
    for (Dag dag : dags) {
      Schedule schedule = Compiler.compile(dag, passes).schedule();
      scratch += schedule.getScratchBytes();
      for (Step step : schedule.getSteps()) {
        steps++;
        edges += step.after().size();
        local += step.kind() == Opcode.COPY || step.kind() == Opcode.REDUCE ? step.bytes() : 0;
      }
    }
    return new Cost(steps, edges, local >> 20, scratch >> 20);
  }
}
