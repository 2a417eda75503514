package dev.tutti.tests.launch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.launch.check.JvmFlags;
import dev.tutti.tests.Command;
import dev.tutti.tests.Command.CommandResult;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Real launchers, on the three hosts that {@code tests/cluster/hosts} makes out of namespaces. */
@Tag("integration")
class ClusterTest {
  @TempDir Path home;

  @BeforeEach
  void writeScripts() throws IOException {
    String scenarios = "-cp \"$CLASSES\" " + LaunchPrograms.class.getName() + " \"$@\"";
    writeScript("rank", "exec \"$TUTTI\" exec -J -Duser.home=\"$PWD\" " + scenarios);
    writeScript(
        "run",
        "exec \"$TUTTI\" run -n \"$1\" -cp \"$CLASSES\" " + LaunchPrograms.class.getName() + " $2");
  }

  @ParameterizedTest
  @ValueSource(strings = {"openmpi", "prterun", "mpich", "mpich-port", "slurm", "slurm-pmi2"})
  void oneHostNeedsNoSettingAndRunsJobsInTurn(String launcher) {
    CommandResult result =
        createClusterCommand("HOSTS=h0 launch " + launcher + " ./rank twice; ls -A /dev/shm").run();
    assertThat(result.getLinesOfCleanRun()).hasSize(4).hasSameElementsAs(getExpectedLines(2, 2));
    assertThat(home.resolve(".tutti")).doesNotExist();
  }

  @ParameterizedTest
  @CsvSource({
    "variables, 1500",
    "mpich, 9000",
    "mpich-port, 1500",
    "prterun, 1500",
    "slurm, 1500",
    "slurm-pmi2, 9000"
  })
  void threeHostsWithOneHomeNeedNoSetting(String launcher, int mtu) {
    String script =
        "launch " + launcher + " ./rank sum; for h in h0 h1 h2; do on $h ls /dev/shm; done";
    assertAllRanksFinished(createClusterCommand(script).withVariable("MTU", mtu).run(), 6, 2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"prterun", "mpich-port"})
  void rankPlaceholderDoesNotConsumeTheLauncherConnection(String launcher) {
    String rank = " \"$TUTTI\" exec -J -Dwho=%r -cp \"$CLASSES\" " + LaunchPrograms.class.getName();
    assertAllRanksFinished(
        createClusterCommand("HOSTS=h0 launch " + launcher + rank + " sum").run(), 2, 2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"variables", "openmpi", "prterun", "mpich", "slurm"})
  void ranksShareJvmsOnTwoHosts(String launcher) {
    String rendezvous = launcher.equals("openmpi") ? " TUTTI_RENDEZVOUS=h0:29400" : "";
    String script =
        "HOSTS='h0 h1' PER_HOST=1 launch %s env%s TUTTI_RANKS_PER_JVM=4 ./rank sum"
            .formatted(launcher, rendezvous);
    assertAllRanksFinished(createClusterCommand(script).run(), 8, 4);
  }

  @Test
  void pmixRankThatNeverConnectsCausesStartupTimeout() throws IOException {
    writeScript(
        "absent",
        """
        if ((PMIX_RANK == 1)); then until [[ -s report ]]; do sleep 0.1; done; exit; fi
        TUTTI_STARTUP_TIMEOUT=5 exec ./rank sum 2>>report\
        """);
    createClusterCommand("HOSTS=h0 launch prterun ./absent").run().getErrorOfFailedRun();
    assertThat(home.resolve("report")).content().contains("a rank never arrived in 5 s");
  }

  @Test
  void sallocInteractiveStepRunsJobOfOneRank() {
    String input = "'echo $SLURM_STEP_ID; ./rank sum'";
    assertThat(
            createClusterCommand("launch slurm-shell salloc --quiet -N 2 <<<" + input)
                .run()
                .getLinesOfCleanRun())
        .containsExactly("4294967290", "rank 0 of 1, 1 here");
  }

  @ParameterizedTest
  @ValueSource(strings = {"h", "unresolvable"})
  void slurmArbitraryDistributionRunsWithAnyNodeNames(String nodePrefix) {
    String srun = "srun --quiet -m arbitrary -w %1$s2,%1$s0,%1$s1 -n 3".formatted(nodePrefix);
    Command command = createClusterCommand("launch slurm-shell " + srun + " ./rank sum");
    assertAllRanksFinished(command.withVariable("NODE_PREFIX", nodePrefix).run(), 3, 1);
  }

  @Test
  void slurmNodeUnknownToTheControllerNamesTheSetting() {
    String srun = "srun --quiet -N 2 env 'SLURM_STEP_NODELIST=absent[0-1]' ./rank sum";
    assertThat(createClusterCommand("launch slurm-shell " + srun).run().getErrorOfFailedRun())
        .contains("absent0 does not resolve", "--rendezvous")
        .doesNotContain("never arrived");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "LOCAL_WORLD_SIZE=2"})
  void masterAddressMayBeLocalhostOnTheFirstHost(String localSize) throws IOException {
    writeScript("node", "((RANK > 1)) || MASTER_ADDR=localhost\n" + localSize + " exec ./rank sum");
    assertAllRanksFinished(
        createClusterCommand("HOSTS='h0 h1' launch variables ./node").run(), 4, 2);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "./run 2 sum",
        "HOSTS=h0 launch variables env LOCAL_WORLD_SIZE=2 ./rank sum",
        "RANK=1 WORLD_SIZE=2 MASTER_ADDR=localhost MASTER_PORT=29500 ./rank sum"
      })
  void disabledLoopbackInterfaceIsReported(String command) {
    assertThat(createClusterCommand("ip link set lo down; " + command).run().getErrorOfFailedRun())
        .contains("loopback interface is down");
  }

  @Test
  void openMpiNeedsAnAddressAcrossHosts() {
    assertThat(
            createClusterCommand("PER_HOST=1 launch openmpi ./rank sum")
                .run()
                .getErrorOfFailedRun())
        .contains("TUTTI_RENDEZVOUS");
    assertAllRanksFinished(
        createClusterCommand("launch openmpi env TUTTI_RENDEZVOUS=h0:29400 ./rank sum").run(),
        6,
        2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"mpich", "slurm-pmi2"})
  void aRankThatNeverArrivesIsNamedUnderPmi(String launcher) throws IOException {
    // Rank 2 stays until another rank times out, since a launcher may end the job when it exits.
    writeScript(
        "absent",
        """
        if ((PMI_RANK == 2)); then until [[ -s report ]]; do sleep 0.1; done; exit; fi
        TUTTI_STARTUP_TIMEOUT=8 exec ./rank sum 2>>report\
        """);
    createClusterCommand("PER_HOST=1 launch " + launcher + " ./absent").run().getErrorOfFailedRun();

    assertThat(home.resolve("report")).content().contains("start: rank 2 never arrived in 8 s");
  }

  @Test
  void ranksThatStartTogetherCompileOneSourceFile() throws IOException {
    Files.writeString(
        home.resolve("Size.java"),
        "void main() { dev.tutti.Job.run(world -> IO.println(world.size())); }");
    assertThat(
            createClusterCommand("HOSTS=h0 PER_HOST=4 launch mpich \"$TUTTI\" exec Size.java")
                .run()
                .getLinesOfCleanRun())
        .containsExactly("4", "4", "4", "4");
  }

  @Test
  void plainJavaCommandRunsAsARank() {
    assertThat(
            createClusterCommand("HOSTS=h0 launch mpich " + formatJavaCommand("sum"))
                .run()
                .assertSuccess()
                .out()
                .lines())
        .containsExactlyInAnyOrderElementsOf(getExpectedLines(2, 2));
  }

  @Test
  void exceptionWithoutALauncherEndsEveryRankAndIsPrintedOnce() {
    assertThat(
            createClusterCommand("PER_HOST=1 launch variables ./rank throw")
                .run()
                .getErrorOfFailedRun())
        .containsOnlyOnce("LaunchPrograms.failRankOne")
        .containsIgnoringCase("rank 1");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 10})
  void jobToleratesDatagramLoss(int percent) {
    CommandResult result =
        createClusterCommand(
                """
                for h in h0 h1 h2; do on $h nft -f - <<<'table inet lossy { chain in {
                  type filter hook input priority 0
                  iifname eth0 meta l4proto udp numgen random mod 100 < %d counter drop; }; }'
                done
                launch variables ./rank sum
                nft list ruleset >rules
                """
                    .formatted(percent))
            .run();
    assertAllRanksFinished(result, 6, 2);
    assertThat(home.resolve("rules")).content().containsPattern("counter packets [1-9]");
  }

  /** With {@code gso_max_segs} 1 a GSO batch is split, so single datagrams of it are lost. */
  @ParameterizedTest
  @CsvSource({"64, > 1500", "1, 1400-1500"})
  void longMessagesTolerateLossOfGsoBatchesAndSegments(int segments, String lostLength) {
    CommandResult result =
        createClusterCommand(
                """
                for h in h0 h1 h2; do
                  on $h ip link set eth0 gso_max_segs %d
                  on $h nft -f - <<<'table inet lossy {
                    chain lose { meta length %s counter; drop; }
                    chain in { type filter hook input priority 0
                      iifname eth0 meta l4proto udp numgen random mod 100 < 10 goto lose; }; }'
                done
                TUTTI_TRANSPORT=udp PER_HOST=1 launch variables ./rank long
                nft list ruleset >rules
                """
                    .formatted(segments, lostLength))
            .run();

    assertAllRanksFinished(result, 3, 1);
    assertThat(home.resolve("rules")).content().containsPattern("counter packets [1-9]");
  }

  @Test
  void unreachableHostIsReportedWithinThirtySeconds() {
    CommandResult result =
        createClusterCommand(
                """
                PER_HOST=1 launch variables ./rank spin >started &
                until (($(wc -l <started) == 3)); do sleep 0.1; done
                on h2 ip address flush dev eth0
                SECONDS=0
                wait $! || echo $SECONDS
                """)
            .run();
    assertThat(result.err()).containsIgnoringCase("rank 2");
    assertThat(Integer.parseInt(result.out().strip())).isLessThanOrEqualTo(30);
  }

  @Test
  void containersWithOneNameAndTheirOwnSharedMemoryUseUdp() {
    String container = "unshare --mount sh -c 'mount -t tmpfs tmpfs /dev/shm && exec ./rank sum'";
    assertAllRanksFinished(
        createClusterCommand("HOSTS=h0 launch variables " + container).run(), 2, 1);
  }

  @Test
  void addressSelectionIgnoresBridgesAndLoopbackHostNames() {
    CommandResult result =
        createClusterCommand(
                """
                for h in h0 h1 h2; do
                  { echo 127.0.1.1 $h; grep -v $h /run/hosts/names; } >names-$h
                  on $h "mount --bind names-$h /etc/hosts && ip link add name docker0 mtu 9000 up type veth &&
                    ip link set veth0 up && ip address add 172.17.0.1/16 dev docker0"
                done
                PER_HOST=1 launch variables ./rank sum
                """)
            .run();
    assertAllRanksFinished(result, 3, 1);
  }

  @Test
  void hostsWithoutACommonSubnetRequireTheInterfaceSetting() {
    String routed =
        """
        for i in 0 1 2; do
          on h$i "ip address flush dev eth0 && ip address add 10.77.0.1$i/32 dev eth0 &&
            ip route add default dev eth0 && ip link add name spare up type veth &&
            ip link set veth0 up && ip address add 10.88.$i.1/24 dev spare"
        done
        PER_HOST=1 launch variables ./rank sum
        """;
    assertThat(createClusterCommand(routed).run().getErrorOfFailedRun())
        .contains("10.77.0.11", "10.88.2.1", "TUTTI_INTERFACE");
    assertAllRanksFinished(
        createClusterCommand(routed).withVariable("TUTTI_INTERFACE", "eth0").run(), 3, 1);
  }

  /** The message is longer than one value of the launcher's store may be. */
  @Test
  void longStartupErrorReachesEveryRankUnderPmi() {
    String script =
        """
        for i in 0 1 2; do
          on h$i "ip address flush dev eth0 && ip address add 10.77.0.1$i/32 dev eth0 &&
            ip route add default dev eth0 &&
            for j in {101..115}; do ip address add 10.188.10$i.\\$j/24 dev eth0; done"
        done
        PER_HOST=1 launch mpich bash -c './rank sum 2>report$PMI_RANK; true'
        """;
    createClusterCommand(script).run().assertSuccess();
    assertThat(home.resolve("report2")).content().contains("10.188.100.101", "10.188.102.115");
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 8, 16})
  void jobRunsInDockersDefaultSharedMemory(int size) {
    assertAllRanksFinished(
        createClusterCommand("./run " + size + " sum").withVariable("SHM", "64m").run(),
        size,
        size);
  }

  /** At this size the logs take shorter frames than a ring does. */
  @Test
  void longMessagesArriveWhenSpansHaveUsedUpTheSharedMemory() {
    assertAllRanksFinished(
        createClusterCommand("./run 4 exhaustedSharedMemory").withVariable("SHM", "29m").run(),
        4,
        4);
  }

  @Test
  void insufficientSharedMemoryErrorStatesTheRequiredSize() {
    assertThat(
            createClusterCommand("./run 2 sum")
                .withVariable("SHM", "256k")
                .run()
                .getErrorOfFailedRun())
        .containsPattern("needs \\d+ KiB in /dev/shm")
        .doesNotContain("SIGBUS");
  }

  @Test
  void jobRunsWithoutDevShm() {
    String bareDev =
        "mount -t tmpfs tmpfs /dev && mknod /dev/null c 1 3 && mknod /dev/urandom c 1 9";
    assertAllRanksFinished(createClusterCommand(bareDev + " && ./run 2 sum").run(), 2, 2);
  }

  @Test
  void jobRunsWithoutProc() {
    // On Linux the java command itself finds its libraries through /proc.
    String noProc = "mount -t tmpfs tmpfs /proc && export LD_LIBRARY_PATH=$JAVA_HOME/lib";
    assertAllRanksFinished(createClusterCommand(noProc + " && ./run 2 sum").run(), 2, 2);
  }

  static void assertAllRanksFinished(CommandResult result, int size, int ranksPerHost) {
    assertThat(result.getLinesOfCleanRun())
        .containsExactlyInAnyOrderElementsOf(getExpectedLines(size, ranksPerHost));
  }

  private static List<String> getExpectedLines(int size, int ranksPerHost) {
    return IntStream.range(0, size)
        .mapToObj(rank -> "rank %d of %d, %d here".formatted(rank, size, ranksPerHost))
        .toList();
  }

  private static String formatJavaCommand(String scenario) {
    return "java %s -cp \"${TUTTI%%/*}/build/tutti/lib/*:$CLASSES\" %s %s"
        .formatted(String.join(" ", JvmFlags.ALL), LaunchPrograms.class.getName(), scenario);
  }

  private Command createClusterCommand(String script) {
    return createClusterCommand(home, script);
  }

  static Command createClusterCommand(Path directory, String script) {
    return Command.of(Command.REPOSITORY_ROOT.resolve("tests/cluster/hosts"), "bash", "-ec", script)
        .withDirectory(directory)
        .withVariable("TUTTI", Command.TUTTI)
        .withVariable("CLASSES", LaunchPrograms.CLASSES);
  }

  private void writeScript(String name, String line) throws IOException {
    Path file = Files.writeString(home.resolve(name), "#!/bin/bash\n" + line + "\n");
    assertThat(file.toFile().setExecutable(true)).isTrue();
  }
}
