package dev.tutti.launch.detect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tutti.Rendezvous;
import dev.tutti.launch.Setting;
import dev.tutti.launch.Settings;
import dev.tutti.launch.rendezvous.DefaultRendezvous;
import dev.tutti.launch.rendezvous.RendezvousListener;
import dev.tutti.launch.rendezvous.SocketExchange;
import dev.tutti.launch.rendezvous.UnixSocketEndpoint;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LauncherDetectorTest {
  private static final String SECRET = "0123456789abcdef";

  @TempDir Path directory;
  private final String name = UUID.randomUUID().toString();
  private Settings settings;
  private int port;

  @BeforeEach
  void chooseSecretAndPort() throws IOException {
    settings = withSecret(Settings.DEFAULTS, SECRET);
    try (var free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "RANK=%r WORLD_SIZE=3 LOCAL_WORLD_SIZE=3 TORCHELASTIC_RUN_ID=%n",
        "OMPI_COMM_WORLD_RANK=%r OMPI_COMM_WORLD_SIZE=3 OMPI_COMM_WORLD_LOCAL_SIZE=3 PMIX_NAMESPACE=%n",
        "SLURM_PROCID=%r SLURM_STEP_NUM_TASKS=3 SLURM_STEP_NUM_NODES=1 SLURM_JOB_ID=%p SLURM_STEP_ID=0",
        "SLURM_PROCID=%r SLURM_STEP_NUM_TASKS=3 SLURM_STEP_NUM_NODES=1 SLURM_JOB_ID=%p SLURM_STEP_ID=4294967290"
      })
  void rendezvousSupportsRepeatedAllGather(String variables) {
    var ranks =
        IntStream.range(0, 3)
            .mapToObj(rank -> detectRendezvous(variables, rank))
            .map(resolved -> allGatherAsync(resolved).thenCompose(_ -> allGatherAsync(resolved)))
            .toList();
    ranks.forEach(rank -> assertThat(rank.join()).containsExactly("line0", "line1", "line2"));
  }

  @ParameterizedTest
  @CsvSource({
    "SLURM_NTASKS=8 SLURM_PROCID=0, 1",
    "SLURM_PROCID=0 SLURM_STEP_NUM_TASKS=1 SLURM_JOB_ID=4000000000 SLURM_STEP_ID=4294967290, 1",
    "PALS_RANKID=1 SLURM_PROCID=1 SLURM_STEP_NUM_TASKS=2 SLURM_STEP_NUM_NODES=1 SLURM_JOB_ID=1 SLURM_STEP_ID=0, 2",
    "PMIX_RANK=1 PMIX_NAMESPACE=slurm.pmix.1.0 SLURM_PROCID=1 SLURM_STEP_NUM_TASKS=2 SLURM_STEP_NUM_NODES=1 SLURM_JOB_ID=1 SLURM_STEP_ID=0, 2",
    "FLUX_TASK_RANK=0 PMI_FD=5 PMI_RANK=0 PMI_SIZE=6, 6",
    "RANK=0 WORLD_SIZE=4 LOCAL_WORLD_SIZE=4 SLURM_PROCID=1 SLURM_STEP_NUM_TASKS=2, 4",
    "PMI_FD=5 PMI_RANK=0 PMI_SIZE=6 SLURM_PROCID=1 SLURM_STEP_NUM_TASKS=2 WORLD_SIZE=9, 6"
  })
  void innermostLauncherTakesPrecedence(String variables, int size) {
    assertThat(detectRendezvous(variables, 0).size()).isEqualTo(size);
  }

  @ParameterizedTest
  @CsvSource({
    "RANK=1, not WORLD_SIZE",
    "WORLD_SIZE=2, not RANK",
    "RANK=1 WORLD_SIZE=2 MASTER_PORT=1, not MASTER_ADDR",
    "RANK=1 WORLD_SIZE=2 MASTER_ADDR=localhost, not MASTER_PORT",
    "RANK=one WORLD_SIZE=2, RANK must be a whole number",
    "RANK=2 WORLD_SIZE=2 LOCAL_WORLD_SIZE=2, no rank 2 in a job of size 2",
    "PMI_RANK=0 PMI_SIZE=2, not PMI_FD",
    "PMI_SIZE=2, not PMI_RANK",
    "PMI_ID=1, not PMI_PORT",
    "PMI_PORT=localhost:1, not PMI_ID",
    "PMI_PORT=1 PMI_ID=0, expected HOST:PORT",
    "PMIX_NAMESPACE=x, not PMIX_RANK",
    "OMPI_COMM_WORLD_SIZE=2, not OMPI_COMM_WORLD_RANK",
    "RANK=4294967296 WORLD_SIZE=2, RANK is out of the range",
    "OMPI_COMM_WORLD_RANK=0 OMPI_COMM_WORLD_SIZE=2 PMIX_NAMESPACE=x, TUTTI_RENDEZVOUS"
  })
  void missingOrInvalidVariableIsReported(String variables, String message) {
    assertThatThrownBy(() -> detectRendezvous(variables, 0)).hasMessageContaining(message);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "PALS_RANKID",
        "ALPS_APP_PE",
        "FLUX_TASK_RANK",
        "MV2_COMM_WORLD_RANK",
        "MPIRUN_RANK",
        "MP_CHILD"
      })
  void unsupportedLauncherIsRejectedAloneAndInsideSlurmStep(String rankVariable) {
    for (String outerVariables : List.of("", " SLURM_PROCID=0 SLURM_STEP_NUM_TASKS=1")) {
      assertThatThrownBy(() -> detectRendezvous(rankVariable + "=%r" + outerVariables, 1))
          .hasMessageContainingAll(rankVariable, "is not supported");
    }
  }

  @Test
  void listenerNeedNotBeRankZero() {
    var endpoint = UnixSocketEndpoint.createIn(directory.resolve("rendezvous"));
    var ranks = new ArrayList<CompletableFuture<List<String>>>();
    for (int rank = 0; rank < 3; rank++) {
      var listener = new RendezvousListener("rank 2", rank == 2);
      var exchange = new SocketExchange(endpoint, listener, rank, 3, Duration.ofSeconds(30));
      ranks.add(allGatherAsync(new DefaultRendezvous(rank, 3, exchange, true, null)));
    }
    ranks.forEach(rank -> assertThat(rank.join()).containsExactly("line0", "line1", "line2"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ' ',
      value = {"a a", "a,b[1-2] a", "n[007-010,12],m n007", "rack[2-3]n[07,09],login rack2n07"})
  void slurmStepUsesFirstNode(String nodeList, String first) {
    assertThat(LauncherDetector.getFirstNode(nodeList)).isEqualTo(first);
  }

  @Test
  void timeoutReportsMissingRanksToAll() {
    settings = settings.with(Setting.STARTUP_TIMEOUT, "1");
    for (var rank :
        List.of(
            allGatherAsync(createTcpRendezvous(0, 4)), allGatherAsync(createTcpRendezvous(2, 4)))) {
      assertThatThrownBy(rank::join)
          .hasMessageContainingAll("rank 1, rank 3 never arrived", "TUTTI_STARTUP_TIMEOUT");
    }
  }

  @Test
  void missingRankZeroIsReportedWithAddress() {
    settings = settings.with(Setting.STARTUP_TIMEOUT, "0.1");
    assertThatThrownBy(allGatherAsync(createTcpRendezvous(1, 2))::join)
        .hasMessageContainingAll("rank 0 never arrived in 0.1 s", "127.0.0.1:" + port);
  }

  @Test
  void portInUseIsReported() throws IOException {
    try (var _ = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
      assertThatThrownBy(allGatherAsync(createTcpRendezvous(0, 2))::join)
          .hasMessageContainingAll("port " + port, "in use", "TUTTI_RENDEZVOUS");
    }
  }

  @Test
  void sizeMismatchFailsAllRanks() {
    for (var rank :
        List.of(
            allGatherAsync(createTcpRendezvous(0, 2)), allGatherAsync(createTcpRendezvous(1, 3)))) {
      assertThatThrownBy(rank::join).hasMessageContaining("2 on rank 0, but 3 on rank 1");
    }
  }

  @Test
  void duplicateRankFailsJob() {
    for (var rank :
        List.of(
            allGatherAsync(createTcpRendezvous(0, 3)),
            allGatherAsync(createTcpRendezvous(1, 3)),
            allGatherAsync(createTcpRendezvous(1, 3)))) {
      assertThatThrownBy(rank::join).hasMessageContaining("Two processes claim to be rank 1");
    }
  }

  @Test
  void unauthenticatedClientsAreRejectedWithoutBlockingRanks() throws IOException {
    var host = allGatherAsync(createTcpRendezvous(0, 2));
    settings = withSecret(settings, "another secret, as long");
    assertThatThrownBy(allGatherAsync(createTcpRendezvous(1, 2))::join)
        .hasMessageContainingAll("another secret", "TUTTI_SECRET_FILE");
    var clients = new ArrayList<Socket>();
    for (int i = 0; i < 100; i++) {
      clients.add(new Socket(InetAddress.getLoopbackAddress(), port));
    }
    clients.getLast().getOutputStream().write(new byte[1000]);

    settings = withSecret(settings, "\uFEFF" + SECRET + "\r\n");
    assertThat(allGatherAsync(createTcpRendezvous(1, 2)).join()).isEqualTo(host.join());
    for (Socket client : clients) {
      client.close();
    }
  }

  @Test
  void shortSecretIsRejected() throws IOException {
    settings = withSecret(settings, "abc\n");
    assertThatThrownBy(() -> createTcpRendezvous(0, 2)).hasMessageContaining("under 16 bytes");
  }

  @Test
  void nonPrivateDirectoryIsRejected() throws IOException {
    Files.setPosixFilePermissions(directory, PosixFilePermissions.fromString("rwxrwxrwx"));
    assertThatThrownBy(new UnixSocketEndpoint(directory)::listen)
        .hasMessageContaining("not private");
  }

  @Test
  void customRendezvousMustPreserveRankOrder() {
    assertThatThrownBy(() -> Rendezvous.of(0, 2, line -> List.of("other", line)).allGather("mine"))
        .hasMessageContaining("in rank order");
  }

  private Settings withSecret(Settings base, String secret) throws IOException {
    Path file = Files.writeString(Files.createTempFile(directory, "secret", null), secret);
    return base.with(Setting.SECRET_FILE, file.toString());
  }

  private DefaultRendezvous createTcpRendezvous(int rank, int size) {
    settings = settings.with(Setting.RENDEZVOUS, "127.0.0.1:" + port);
    return detectRendezvous("RANK=%r WORLD_SIZE=" + size, rank);
  }

  private DefaultRendezvous detectRendezvous(String variables, int rank) {
    Map<String, String> environment = new HashMap<>();
    String filled =
        variables.replace("%r", "" + rank).replace("%p", "" + (port - 1)).replace("%n", name);
    for (String variable : filled.split(" ", -1)) {
      String[] pair = variable.split("=", 2);
      environment.put(pair[0], pair[1]);
    }
    return new LauncherDetector(environment, settings).detectExternalLauncher();
  }

  private static CompletableFuture<List<String>> allGatherAsync(Rendezvous resolved) {
    return CompletableFuture.supplyAsync(
        () -> resolved.allGather("line" + resolved.rank()), task -> new Thread(task).start());
  }
}
