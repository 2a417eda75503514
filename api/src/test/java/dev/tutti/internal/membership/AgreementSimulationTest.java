package dev.tutti.internal.membership;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.internal.membership.SimulatedCluster.ProcessState;
import dev.tutti.internal.membership.SimulatedCluster.SimulatedProcess;
import java.util.HashMap;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The membership protocol under seeded deaths, pauses and partitions, at any of its steps. */
class AgreementSimulationTest {
  private static final int ROUND_COUNT = 5;
  private static final int SEED_COUNT = 900;

  @Test
  void survivorsOfDeathsAllFinishWithTheSameDecisions() {
    runSeeds(SEED_COUNT, AgreementSimulationTest::simulateDeaths);
  }

  @Test
  void cutLinksNeverLeaveTwoWorldsOrAWaitingMember() {
    runSeeds(SEED_COUNT, AgreementSimulationTest::simulateCutLinks);
  }

  @Test
  void onlyTheMajorityOfAPartitionFinishes() {
    runSeeds(SEED_COUNT / 3, AgreementSimulationTest::simulatePartition);
  }

  @Tag("soak")
  @Test
  void manyMoreSeeds() {
    runSeeds(300_000, AgreementSimulationTest::simulateDeaths);
    runSeeds(300_000, AgreementSimulationTest::simulateCutLinks);
  }

  @Test
  void pausedMemberIsAwaitedAndLearnsOfALossAfterwards() {
    var cluster = new SimulatedCluster(new SplittableRandom(1), 5, ROUND_COUNT);
    cluster.getFounder(3).paused = true;
    cluster.getFounder(1).terminate(ProcessState.KILLED);

    cluster.runUntilIdle();
    assertThat(cluster.listProcesses(ProcessState.RUNNING))
        .hasSize(4)
        .allMatch(process -> process.decisions.isEmpty() && process.lossDetected != process.paused);

    cluster.getFounder(3).paused = false;
    cluster.runUntilIdle();
    assertThat(cluster.listProcesses(ProcessState.FINISHED)).hasSize(4);
  }

  @Test
  void messagesAndLinksGrowLinearlyWhenTheLeaderDies() {
    int memberCount = 256;
    var cluster = new SimulatedCluster(new SplittableRandom(1), memberCount, ROUND_COUNT);
    cluster.decisionObserver = decider -> decider.paused = decider.getRound() == 2;
    cluster.getFounder(0).terminate(ProcessState.KILLED);

    cluster.runUntilIdle();

    assertThat(cluster.listProcesses(ProcessState.RUNNING))
        .hasSize(memberCount - 1)
        .allMatch(process -> process.getRound() == 2)
        .allMatch(process -> process.member.slot() == 1 || process.outgoing.size() == 2);
    assertThat(cluster.messageCount).isLessThan(16L * memberCount);
  }

  private static void simulateDeaths(RandomGenerator random) {
    var cluster = new SimulatedCluster(random, random.nextInt(1, 8), ROUND_COUNT);
    boolean replacing = random.nextBoolean();
    for (int faultCount = random.nextInt(7); faultCount > 0; faultCount--) {
      runSomeSteps(cluster, random);
      for (SimulatedProcess victim : selectVictim(cluster, random)) {
        victim.terminate(ProcessState.KILLED);
        if (replacing) {
          cluster.startReplacement(victim.member);
        }
      }
    }
    cluster.runUntilIdle();

    assertThat(cluster.listProcesses(ProcessState.EXCLUDED)).isEmpty();
    assertThat(cluster.listProcesses(ProcessState.RUNNING)).noneMatch(process -> process.admitted);
    // Even a process that is killed later never learns a decision that the others do not.
    var decisionsByRound = new HashMap<Integer, Decision>();
    for (SimulatedProcess process : cluster.processes.values()) {
      for (Decision decision : process.decisions) {
        assertThat(decisionsByRound.computeIfAbsent(decision.round(), _ -> decision))
            .isEqualTo(decision);
        assertThat(decision.lost())
            .allMatch(lost -> cluster.processes.get(lost).state == ProcessState.KILLED);
      }
    }
    decisionsByRound.forEach((round, decision) -> {
      Decision previous = decisionsByRound.get(round - 1);
      List<Member> voters = previous == null ? cluster.founders : previous.members();
      assertThat(decision.votes())
          .containsSubsequence(
              voters.stream()
                  .filter(decision.members()::contains)
                  .map(member -> member + " in " + round)
                  .toList());
    });
  }

  private static void simulateCutLinks(RandomGenerator random) {
    var cluster = new SimulatedCluster(random, random.nextInt(2, 8), ROUND_COUNT);
    cluster.decisionObserver = decider -> assertNoOtherWorldIsRunning(cluster, decider);
    for (int faultCount = random.nextInt(1, 7); faultCount > 0; faultCount--) {
      runSomeSteps(cluster, random);
      switch (random.nextInt(4)) {
        case 0 -> partitionRandomly(cluster, random);
        case 1 -> cluster.healNetwork();
        case 2 -> selectVictim(cluster, random).forEach(v -> v.terminate(ProcessState.KILLED));
        default -> {
          int second = random.nextInt(1, cluster.founders.size());
          cluster.cutLink(cluster.getFounder(random.nextInt(second)), cluster.getFounder(second));
        }
      }
    }
    cluster.runUntilIdle();

    assertThat(cluster.listProcesses(ProcessState.RUNNING)).isEmpty();
  }

  private static void simulatePartition(RandomGenerator random) {
    var cluster = new SimulatedCluster(random, random.nextInt(2, 10), 100);
    runSomeSteps(cluster, random);
    List<SimulatedProcess> side = partitionRandomly(cluster, random);
    List<SimulatedProcess> otherSide =
        cluster.processes.values().stream().filter(process -> !side.contains(process)).toList();

    // A few rounds suffice, and the other members then see the majority terminate.
    cluster.decisionObserver = decider -> decider.paused = decider.getRound() == 2 * ROUND_COUNT;
    cluster.runUntilIdle();

    List<SimulatedProcess> majority =
        side.size() == otherSide.size()
            ? List.of()
            : side.size() > otherSide.size() ? side : otherSide;
    assertThat(cluster.listProcesses(ProcessState.RUNNING)).isEqualTo(majority);
    for (SimulatedProcess process : majority) {
      assertThat(process.decisions.getLast().members())
          .isEqualTo(majority.stream().map(survivor -> survivor.member).toList());
    }
  }

  private static void assertNoOtherWorldIsRunning(
      SimulatedCluster cluster, SimulatedProcess decider) {
    Decision decision = decider.decisions.getLast();
    for (SimulatedProcess other : cluster.listProcesses(ProcessState.RUNNING)) {
      assertThat(other.decisions)
          .allMatch(known -> known.round() != decision.round() || known.equals(decision));
    }
  }

  /** Returns one side. */
  private static List<SimulatedProcess> partitionRandomly(
      SimulatedCluster cluster, RandomGenerator random) {
    List<SimulatedProcess> side =
        cluster.processes.values().stream().filter(_ -> random.nextBoolean()).toList();
    for (SimulatedProcess other : cluster.processes.values()) {
      if (!side.contains(other)) {
        side.forEach(process -> cluster.cutLink(process, other));
      }
    }
    return side;
  }

  /** Prefers the leader, whose death is the hard case. Empty if no process is running. */
  private static List<SimulatedProcess> selectVictim(
      SimulatedCluster cluster, RandomGenerator random) {
    List<SimulatedProcess> running = cluster.listProcesses(ProcessState.RUNNING);
    int skipCount = running.isEmpty() || random.nextBoolean() ? 0 : random.nextInt(running.size());
    return running.stream().skip(skipCount).limit(1).toList();
  }

  private static void runSomeSteps(SimulatedCluster cluster, RandomGenerator random) {
    for (int count = random.nextInt(8 * cluster.founders.size()); count > 0; count--) {
      cluster.runStep();
    }
  }

  private static void runSeeds(int seedCount, Consumer<RandomGenerator> simulation) {
    for (int seed = 0; seed < seedCount; seed++) {
      try {
        simulation.accept(new SplittableRandom(seed));
      } catch (AssertionError | RuntimeException e) {
        throw new AssertionError("seed=" + seed, e);
      }
    }
  }
}
