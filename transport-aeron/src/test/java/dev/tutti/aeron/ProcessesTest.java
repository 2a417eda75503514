package dev.tutti.aeron;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

@EnabledOnOs(OS.LINUX)
@Tag("slow")
class ProcessesTest {
  @TempDir(factory = SharedMemoryTempDirFactory.class)
  Path directory;

  private final List<Process> processes = new ArrayList<>();

  @AfterEach
  void killProcesses() {
    processes.forEach(process -> process.destroyForcibly().onExit().join());
  }

  @ParameterizedTest
  @CsvSource({"IPC, 0", "IPC, 2", "UDP, 1"})
  void killedRankIsReportedToAllWithinTwoSeconds(TransportMode mode, int killedRank)
      throws Exception {
    startJob(3, mode);
    processes.get(killedRank).destroyForcibly();
    long killedNs = System.nanoTime();
    for (var survivor : processes) {
      if (survivor != processes.get(killedRank)) {
        assertThat(awaitLine(survivor, "lost")).isEqualTo("lost " + killedRank);
        assertThat(System.nanoTime() - killedNs).isLessThan(2_000_000_000L);
        assertThat(survivor.waitFor()).isZero();
      }
    }
    try (var remainingFiles = Files.walk(directory)) {
      assertThat(
              remainingFiles
                  .filter(Files::isRegularFile)
                  .mapToLong(file -> file.toFile().length())
                  .sum())
          .isZero();
    }
  }

  @Test
  void terminatedRanksLeaveNoDirectory() throws Exception {
    startJob(2, TransportMode.UDP);
    processes.forEach(process -> process.toHandle().destroy());
    processes.forEach(process -> process.onExit().join());
    assertThat(directory).isEmptyDirectory();
  }

  @Test
  void sixteenProcessesExchangeFrames() throws Exception {
    startJob(16, TransportMode.IPC);
    assertThat(awaitLine(processes.getLast(), "round 10")).isNotNull();
    assertThat(directory).isEmptyDirectory();
  }

  @ParameterizedTest
  @EnumSource(names = {"IPC", "UDP"})
  @Tag("soak")
  void pausedRankSurvives(TransportMode mode) throws Exception {
    startJob(3, mode);
    sendSignal("STOP", processes.getFirst());
    Thread.sleep(30_000);
    sendSignal("CONT", processes.getFirst());
    assertThat(awaitLine(processes.getLast(), "round 2000")).isNotNull();
  }

  @ParameterizedTest
  @CsvSource({"2, IPC", "16, IPC", "8, UDP"})
  void smallSharedMemoryMayFillUp(int rankCount, TransportMode mode) throws Exception {
    var output =
        runInNamespace("mount -t tmpfs -o size=64m none /dev/shm", "fill", rankCount, mode);
    assertThat(output).hasSize(rankCount).containsOnly("finished");
  }

  @Test
  void insufficientSharedMemoryReportsRequiredSpace() throws Exception {
    var output =
        runInNamespace("mount -t tmpfs -o size=8m none /dev/shm", "fill", 2, TransportMode.IPC);
    assertThat(output.getFirst()).containsPattern("Tutti needs \\d+ KiB in /dev/shm");
  }

  @Test
  void jobRunsWithoutSharedMemoryOrProc() throws Exception {
    var mountCommands = "mount -t tmpfs -o ro none /dev/shm && mount -t tmpfs none /proc/sys";
    assertThat(runInNamespace(mountCommands, "exchange", 3, TransportMode.IPC))
        .hasSize(3)
        .containsOnly("finished");
  }

  @Test
  @Tag("soak")
  void unreachableHostIsLostWithinThirtySeconds() throws Exception {
    long startNs = System.nanoTime();
    assertThat(runInNamespace("true", "unplug", 2, TransportMode.IPC))
        .containsOnly("lost 0", "lost 1");
    assertThat(System.nanoTime() - startNs).isLessThan(30_000_000_000L);
  }

  /** Returns once all ranks exchange frames. */
  private void startJob(int rankCount, TransportMode mode) throws IOException {
    for (int rank = 0; rank < rankCount; rank++) {
      startProcess(createCommand("rank", rankCount, mode, rank, directory));
    }
    var lines = new StringJoiner(" ", "", "\n");
    for (var process : processes) {
      lines.add(process.inputReader().readLine());
    }
    for (var process : processes) {
      process.outputWriter().append(lines.toString()).flush();
    }
    for (var process : processes) {
      assertThat(awaitLine(process, "round 2")).isNotNull();
    }
  }

  private List<String> runInNamespace(String preparation, Object... arguments) throws Exception {
    var unshare = "unshare --map-root-user --mount --net";
    var probe = startProcess(List.of("sh", "-c", unshare + " ip link set lo up"));
    assumeTrue(probe.waitFor() == 0, "this system grants no namespaces");
    var command = new ArrayList<>(List.of(unshare.split(" ", -1)));
    command.addAll(
        List.of("sh", "-c", "ip link set lo up && " + preparation + " && exec \"$@\"", "-"));
    command.addAll(createCommand(arguments));
    return startProcess(command).inputReader().lines().toList();
  }

  private static List<String> createCommand(Object... arguments) {
    var command = TransportTestProgram.createJavaCommand(TransportTestProgram.class.getName());
    List.of(arguments).forEach(argument -> command.add(argument.toString()));
    return command;
  }

  private Process startProcess(List<String> command) throws IOException {
    processes.add(new ProcessBuilder(command).redirectErrorStream(true).start());
    return processes.getLast();
  }

  private static String awaitLine(Process process, String start) {
    return process.inputReader().lines().filter(l -> l.startsWith(start)).findFirst().orElse(null);
  }

  private static void sendSignal(String name, Process process) throws Exception {
    var kill = new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid());
    assertThat(kill.start().waitFor()).isZero();
  }
}
