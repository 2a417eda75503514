package dev.tutti.cli.launcher;

import dev.tutti.launch.process.DiagnosticsFiles;
import dev.tutti.launch.process.RankAssignment;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.StringJoiner;

/** Collects each rank's pending calls and stacks when {@code --timeout} expires. */
final class TimeoutReport {
  private static final Duration REPLY_TIMEOUT = Duration.ofSeconds(3);
  private static final Duration POLL_INTERVAL = Duration.ofMillis(20);

  private TimeoutReport() {}

  static String collectDiagnostics(SequencedMap<RankAssignment, Process> processes)
      throws InterruptedException {
    try {
      for (RankAssignment assignment : processes.keySet()) {
        new DiagnosticsFiles(assignment).writeRequest();
      }
      long deadlineNs = System.nanoTime() + REPLY_TIMEOUT.toNanos();
      var report = new StringJoiner("\n");
      for (var rank : processes.entrySet()) {
        String reply = awaitReply(new DiagnosticsFiles(rank.getKey()), rank.getValue(), deadlineNs);
        report.add(rank.getKey().describeProcess() + ":").add(reply.indent(2).stripTrailing());
      }
      return report.toString();
    } catch (IOException e) {
      return "Cannot collect the ranks' pending calls and stacks: " + e;
    }
  }

  private static String awaitReply(DiagnosticsFiles files, Process process, long deadlineNs)
      throws IOException, InterruptedException {
    while (true) {
      Optional<String> reply = files.readReply();
      if (reply.isPresent()) {
        return reply.get();
      } else if (!process.isAlive()) {
        return "Exited with code " + process.exitValue();
      } else if (System.nanoTime() - deadlineNs > 0) {
        return "No reply in %d s: process %d is stopped, paused or still starting"
            .formatted(REPLY_TIMEOUT.toSeconds(), process.pid());
      }
      Thread.sleep(POLL_INTERVAL);
    }
  }
}
