package dev.tutti.tests.simulation;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/** A random program, with at most one fault. */
record SimulatedProgram(
    List<ProgramStatement> statements, InjectedFault fault, int faultIndex, int faultyRank) {
  enum InjectedFault {
    NONE(""),
    MISMATCH("Mismatched collectives"),
    REJECTION("had a call refused"),
    TIMEOUT("Timed out"),
    EARLY_RETURN("left the job"),
    CRASH("Lost rank");

    final String expectedMessage;

    InjectedFault(String symptom) {
      this.expectedMessage = symptom;
    }
  }

  /**
   * Communicators are numbered in creation order, and the world is 0.
   *
   * @param call null for a split, whose colors and keys come from the seed
   */
  record ProgramStatement(int communicator, SimulatedCall call, long seed) {}

  static SimulatedProgram createRandom(SplittableRandom random, int rankCount) {
    InjectedFault fault =
        InjectedFault.values()[
            rankCount == 1 || random.nextBoolean()
                ? 0
                : random.nextInt(InjectedFault.values().length)];
    int length = 1 + random.nextInt(random.nextInt(16) == 0 ? 40 : 6);
    int faultIndex = fault == InjectedFault.NONE ? length : random.nextInt(length);
    // After an early return a wildcard receive can deadlock, and a proof needs blocked threads.
    boolean wildcards = fault != InjectedFault.EARLY_RETURN;
    List<ProgramStatement> statements = new ArrayList<>();
    int communicatorCount = 1;
    for (int index = 0; index < length; index++) {
      // A split that failed on only some ranks would make the rest of the program undefined.
      boolean splits = index < faultIndex && random.nextInt(6) == 0;
      int communicator = random.nextInt(communicatorCount);
      statements.add(
          new ProgramStatement(
              communicator,
              splits ? null : SimulatedCalls.createRandom(random, wildcards),
              random.nextLong()));
      communicatorCount += splits ? 1 : 0;
    }
    return new SimulatedProgram(statements, fault, faultIndex, random.nextInt(rankCount));
  }
}
