package dev.tutti.bench.jmh;

import dev.tutti.cli.launcher.RankJvm;
import dev.tutti.launch.Settings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The processes of ranks 1 and above, which run {@link PeerRank}, and the pipes to them. */
final class PeerProcesses {
  private final List<Process> processes = new ArrayList<>();

  /** The processes get this JVM's class path and Tutti settings. */
  void start(int rankCount, WorkloadFamily family, String request) throws IOException {
    for (int rank = 1; rank < rankCount; rank++) {
      var command = new ArrayList<String>();
      command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
      command.addAll(RankJvm.getStandaloneFlags(List.of()));
      command.addAll(Settings.load().asFlags());
      command.addAll(List.of("-cp", System.getProperty("java.class.path")));
      command.addAll(
          List.of(PeerRank.class.getName(), "" + rank, "" + rankCount, family.name(), request));
      processes.add(
          new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start());
    }
  }

  /** Rank 0's side of {@link dev.tutti.Rendezvous#allGather}. */
  List<String> exchangeRecords(String localRecord) {
    var records = new ArrayList<>(List.of(localRecord));
    processes.forEach(process -> records.add(readReply(process)));
    sendToAll(String.join("\n", records));
    return records;
  }

  /** Returns once every peer knows after how many iterations to stop. */
  void setIterationCount(long iterationCount) {
    sendToAll(Long.toString(iterationCount));
    processes.forEach(PeerProcesses::readReply);
  }

  void awaitExit() throws InterruptedException {
    for (Process process : processes) {
      if (process.waitFor() != 0) {
        throw new IllegalStateException("A peer rank failed: exitCode=" + process.exitValue());
      }
    }
  }

  void destroy() {
    processes.forEach(Process::destroy);
  }

  private void sendToAll(String line) {
    try {
      for (Process process : processes) {
        process.outputWriter().append(line).append('\n').flush();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String readReply(Process process) {
    return process
        .inputReader()
        .lines()
        .filter(line -> line.startsWith(PeerRank.REPLY_PREFIX))
        .findFirst()
        .orElseThrow(() -> new IllegalStateException("A peer rank exited: pid=" + process.pid()))
        .substring(PeerRank.REPLY_PREFIX.length());
  }
}
