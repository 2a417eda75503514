import dev.tutti.Job;
import dev.tutti.algorithms.Catalogue;
import dev.tutti.data.Span;
import dev.tutti.dsl.Algorithm;
import dev.tutti.dsl.Blocks;
import dev.tutti.dsl.Collective;
import dev.tutti.dsl.Rank;
import dev.tutti.simulate.LogGP;
import dev.tutti.simulate.Simulator;
import dev.tutti.verify.Scenario;
import dev.tutti.verify.Sweep;
import dev.tutti.verify.Verdict;

// Defines an allgather, verifies it, predicts its time and runs it:
//   ./tutti run -n 4 examples/OwnAlgorithm.java

static final Algorithm TWO_WAY_RING =
    Algorithm.of(Collective.ALLGATHER, "two_way_ring", me -> twoWayRing(me));

/** Blocks go around the ring in both directions, so they need half the rounds. */
static void twoWayRing(Rank me) {
  Blocks block = me.outputBlocks();
  me.copy(me.input(), block.at(0));
  for (int k = 1; 2 * k <= me.size(); k++) {
    me.next().send(block.at(1 - k));
    me.previous().receive(block.at(-k));
    if (2 * k < me.size()) {
      me.previous().send(block.at(k - 1));
      me.next().receive(block.at(k));
    }
  }
}

void main() {
  Job.run(world -> {
    if (world.rank() == 0) {
      verifyAlgorithm(world.size());
      IO.println(
          "On 64 ranks, 8 B should take %.1f us; with the ring, %.1f us."
              .formatted(
                  predictMicroseconds(TWO_WAY_RING),
                  predictMicroseconds(Catalogue.parse("allgather=ring"))));
    }

    long[] mine = {10L * world.rank()};
    long[] all = new long[world.size()];
    world.using(TWO_WAY_RING).allGather(Span.of(mine), Span.of(all)).join();

    for (int rank = 0; rank < all.length; rank++) {
      if (all[rank] != 10L * rank) {
        throw new AssertionError("block " + rank + " holds " + all[rank]);
      }
    }
    if (world.rank() == 0) {
      IO.println("Proved, and gathered " + Arrays.toString(all));
    }
  });
}

void verifyAlgorithm(int ranks) {
  for (Scenario scenario : Sweep.of(TWO_WAY_RING, ranks)) {
    Verdict verdict = scenario.verify();
    if (!verdict.proved()) {
      throw new AssertionError(scenario + ": " + verdict);
    }
  }
}

double predictMicroseconds(Algorithm algorithm) {
  Scenario scenario = Scenario.of(algorithm, 64, 8);
  return Simulator.simulate(scenario.ensemble(), LogGP.SHARED_MEMORY).totalNs() / 1000;
}
