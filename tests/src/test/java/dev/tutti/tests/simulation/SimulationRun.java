package dev.tutti.tests.simulation;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.tutti.TuttiException;
import dev.tutti.engine.wire.EngineLimits;
import dev.tutti.tests.simulation.SimulatedProgram.InjectedFault;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/**
 * One seeded run of a random program on the real engine. It must end with the expected results or
 * the expected error. The same seed gives the same run.
 */
final class SimulationRun {
  private static final long STALL_NS = SECONDS.toNanos(30);
  private static final long HANG_NS = SECONDS.toNanos(120);
  private static final long[] FIRST_SEQUENCES = {0, 1L << 16, 1L << 24, 1L << 31, 1L << 32};

  private final SplittableRandom random;
  private final SimulatedNetwork network;
  private final SimulatedProgram program;
  private final List<SimulatedRank> ranks = new ArrayList<>();

  private SimulationRun(long seed) {
    random = new SplittableRandom(seed);
    int rankCount = 1 + random.nextInt(random.nextInt(12) == 0 ? 17 : 5);
    network = new SimulatedNetwork(rankCount, random.split());
    program = SimulatedProgram.createRandom(random.split(), rankCount);
    long credit = 1L << random.nextInt(6, 18);
    long firstSequence = Math.max(0, FIRST_SEQUENCES[random.nextInt(FIRST_SEQUENCES.length)] - 2);
    var limits =
        new EngineLimits(
            credit,
            credit / 4,
            1L << random.nextInt(12),
            network.streams.chunkBytes,
            1000,
            STALL_NS,
            firstSequence);
    for (int rank = 0; rank < rankCount; rank++) {
      ranks.add(new SimulatedRank(rank, network, limits, program, random.split()));
    }
  }

  /** Returns the simulated time that the run took. */
  static long run(long seed) {
    var simulation = new SimulationRun(seed);
    try (var _ = simulation.network.sharedMemory) {
      simulation.runUntilTerminated();
      simulation.checkOutcome();
      return simulation.network.nowNs;
    } catch (RuntimeException | AssertionError e) {
      SimulatedProgram program = simulation.program;
      throw new AssertionError(
          "%d ranks, fault %s at statement %d of rank %d. Replay it: scripts/replay %d"
              .formatted(
                  simulation.network.rankCount,
                  program.fault(),
                  program.faultIndex(),
                  program.faultyRank(),
                  seed),
          e);
    }
  }

  static void require(boolean condition, Object message) {
    if (!condition) {
      throw new AssertionError(message);
    }
  }

  private void runUntilTerminated() {
    List<SimulatedRank> running = new ArrayList<>(ranks);
    long strideNs = 100;
    while (!running.isEmpty()) {
      boolean busy = false;
      for (int stepCount = running.size(); stepCount > 0 && !running.isEmpty(); stepCount--) {
        SimulatedRank rank = running.get(random.nextInt(running.size()));
        busy |= rank.step();
        if (rank.terminated) {
          running.remove(rank);
        }
      }
      // The clock step grows while idle, but stays too short for a rank to appear paused.
      long maxStrideNs = network.isEmpty() ? MILLISECONDS.toNanos(10) : MILLISECONDS.toNanos(1);
      strideNs = busy ? 100 : Math.min(2 * strideNs, maxStrideNs);
      network.nowNs += strideNs;
      if (network.nowNs > HANG_NS) {
        throw new AssertionError(
            "the job hangs: "
                + ranks.stream().flatMap(rank -> rank.stallReports.stream()).toList());
      }
    }
  }

  private void checkOutcome() {
    SimulatedRank faultyRank = ranks.get(program.faultyRank());
    boolean reported = false;
    for (SimulatedRank rank : ranks) {
      require(rank.stallReports.isEmpty(), rank.stallReports);
      for (SimulatedRank.StartedCall call : rank.startedCalls) {
        require(!SimulatedRank.isRunning(call.future()), "a future never finished");
        if (call.future().isCompletedExceptionally()) {
          Throwable error = call.future().exceptionNow();
          if (!(error instanceof TuttiException)) {
            throw new AssertionError("rank " + rank.rank, error);
          }
          checkError(error.getMessage(), error.getCause());
          require(mayFail(rank, call.communicator(), faultyRank), error);
          reported = true;
        }
      }
      if (rank.shutdownFailure != null) {
        checkError(rank.shutdownFailure.message(), rank.shutdownFailure.cause());
        reported = true;
      }
      boolean crashed = rank == faultyRank && program.fault() == InjectedFault.CRASH;
      require(
          crashed || network.sharedMemory.countLiveBlocks(rank.rank) == 0, "shared memory leaked");
      require(
          crashed || !network.sharedMemory.hasExportedRegions(rank.rank),
          "a reference to a span leaked");
    }
    require(reported || !faultyRank.faultInjected, "no rank reported the fault");
  }

  private void checkError(String message, Throwable cause) {
    boolean expected =
        program.fault() != InjectedFault.NONE
            && cause == null
            && message.contains(program.fault().expectedMessage)
            && message.matches("(?si).*rank " + program.faultyRank() + "\\b.*");
    if (!expected) {
      throw new AssertionError("unexpected error: " + message, cause);
    }
  }

  /** Only the communicator of the faulty call may fail, unless its rank crashed or returned. */
  private boolean mayFail(SimulatedRank rank, int communicator, SimulatedRank faultyRank) {
    return program.fault() == InjectedFault.CRASH
        || program.fault() == InjectedFault.EARLY_RETURN
        || (communicator == program.statements().get(program.faultIndex()).communicator()
            && rank.colorPaths.get(communicator).equals(faultyRank.colorPaths.get(communicator)));
  }
}
