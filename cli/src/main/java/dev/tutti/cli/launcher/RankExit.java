package dev.tutti.cli.launcher;

import dev.tutti.launch.process.RankAssignment;
import dev.tutti.launch.process.RankFailureReport;
import java.io.IOException;

/** The end of one rank's process. */
record RankExit(RankAssignment assignment, int exitCode) {
  static final int SIGNAL_EXIT_CODE_BASE = 128;

  private static final int SIGNAL_COUNT = 32;

  boolean isCausedBySignal() {
    return exitCode > SIGNAL_EXIT_CODE_BASE && exitCode < SIGNAL_EXIT_CODE_BASE + SIGNAL_COUNT;
  }

  boolean isCausedByException() throws IOException {
    return exitCode == 1 && RankFailureReport.readReport(assignment).isPresent();
  }

  String formatStatus() {
    String signal =
        isCausedBySignal() ? " (signal " + (exitCode - SIGNAL_EXIT_CODE_BASE) + ")" : "";
    return "exited with code " + exitCode + signal;
  }

  RankFailureReport readReport() throws IOException {
    return RankFailureReport.readReport(assignment)
        .orElse(
            new RankFailureReport(
                RankFailureReport.FailureRole.PROGRAM_FAILED,
                assignment.describeProcess() + " " + formatStatus()));
  }
}
