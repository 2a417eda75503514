package dev.tutti.launch.detect;

import dev.tutti.Rendezvous;
import dev.tutti.launch.Setting;
import dev.tutti.launch.Settings;
import dev.tutti.launch.check.LaunchException;
import dev.tutti.launch.pmi.PmiClient;
import dev.tutti.launch.pmi.PmiExchange;
import dev.tutti.launch.pmi.PmiPortSession;
import dev.tutti.launch.pmi.PmixSession;
import dev.tutti.launch.process.RankAssignment;
import dev.tutti.launch.rendezvous.DefaultRendezvous;
import dev.tutti.launch.rendezvous.JvmExchange;
import dev.tutti.launch.rendezvous.RendezvousListener;
import dev.tutti.launch.rendezvous.SecretFile;
import dev.tutti.launch.rendezvous.SocketExchange;
import dev.tutti.launch.rendezvous.TcpEndpoint;
import dev.tutti.launch.rendezvous.UnixSocketEndpoint;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Detects which launcher started this process, and creates the matching rendezvous. */
public final class LauncherDetector {
  /** The rendezvous ports of Slurm steps are below Linux's ephemeral range. */
  private static final int FIRST_SLURM_PORT = 20_000;

  private static final int SLURM_PORT_COUNT = 9_000;

  private final LauncherEnvironment environment;
  private final Settings settings;
  private final Duration timeout;

  LauncherDetector(Map<String, String> environment, Settings settings) {
    this.environment = new LauncherEnvironment(environment);
    this.settings = settings;
    this.timeout = settings.duration(Setting.STARTUP_TIMEOUT);
  }

  /**
   * Returns the rendezvous of this process's launcher, or of a one-rank job if there is none.
   *
   * @throws LaunchException if the launcher's variables are incomplete, or if ranks share JVMs
   */
  public static Rendezvous detect(Settings settings) {
    if (hasSharedJvms(settings)) {
      throw new LaunchException(
          "Job.open() and Job.runElastic need a JVM for each rank. Use Job.run(body), or remove %s."
              .formatted(Setting.RANKS_PER_JVM.spellings()));
    }
    var detector = new LauncherDetector(System.getenv(), settings);
    return RankAssignment.findCurrent()
        .map(detector::createTuttiRunRendezvous)
        .orElseGet(detector::detectExternalLauncher);
  }

  /** Whether the processes of the launched job may run more than one rank. */
  public static boolean hasSharedJvms(Settings settings) {
    return settings.getCount(Setting.RANKS_PER_JVM) > 1
        || RankAssignment.findCurrent().filter(RankAssignment::isSharedJvm).isPresent();
  }

  /** As {@link #detect}, with a rendezvous for each rank of this JVM, in rank order. */
  public static List<Rendezvous> detectLocalRanks(Settings settings) {
    var detector = new LauncherDetector(System.getenv(), settings);
    RankAssignment assignment = RankAssignment.findCurrent().orElse(null);
    if (assignment == null) {
      return JvmExchange.divideProcess(detector.detectExternalLauncher(), settings);
    }
    int ranksPerJvm = settings.getCount(Setting.RANKS_PER_JVM);
    if (!assignment.equals(assignment.withRanksPerJvm(ranksPerJvm))) {
      throw new LaunchException(
          "%s is %d in this JVM, but tutti run has given it %d of the ranks. Set it only by that option."
              .formatted(Setting.RANKS_PER_JVM.option(), ranksPerJvm, assignment.localRankCount()));
    }
    return IntStream.range(assignment.rank(), assignment.rank() + assignment.localRankCount())
        .mapToObj(rank -> new RankAssignment(rank, assignment.size(), assignment.directory()))
        .<Rendezvous>map(detector::createTuttiRunRendezvous)
        .toList();
  }

  /** Returns this process's rank without contacting the launcher, which accepts one client. */
  public static int detectRank() {
    var environment = new LauncherEnvironment(System.getenv());
    return LauncherType.detectFrom(environment).getRank(environment);
  }

  private DefaultRendezvous createTuttiRunRendezvous(RankAssignment assignment) {
    var endpoint = UnixSocketEndpoint.createIn(assignment.directory().resolve("rendezvous"));
    var exchange = new SocketExchange(endpoint, assignment.rank(), assignment.size(), timeout);
    return new DefaultRendezvous(
        assignment.rank(), assignment.size(), exchange, true, assignment.directory());
  }

  /** All values come from one family of variables. */
  DefaultRendezvous detectExternalLauncher() {
    LauncherType type = LauncherType.detectFrom(environment);
    int rank = type.getRank(environment);
    return switch (type) {
      case TORCHRUN -> createTorchrunRendezvous(rank);
      case OPEN_MPI -> createOpenMpiRendezvous(rank);
      case PMI_DESCRIPTOR -> createPmiDescriptorRendezvous(rank);
      case PMI_PORT -> connectToPmiPort(rank);
      case PMIX -> connectToPmix(rank);
      case SLURM -> createSlurmRendezvous(rank);
      case NONE -> new DefaultRendezvous(0, 1, List::of, true, null);
    };
  }

  private DefaultRendezvous createTorchrunRendezvous(int rank) {
    int size = environment.getInt("WORLD_SIZE");
    String job =
        "torchrun %s %s"
            .formatted(
                environment.getOrEmpty("TORCHELASTIC_RUN_ID"),
                environment.getOrEmpty("MASTER_PORT"));
    // The port after MASTER_PORT, since torchrun's own store may hold that one.
    return createSocketRendezvous(
        rank,
        size,
        job,
        environment.hasValue("LOCAL_WORLD_SIZE", size),
        RendezvousListener.ofRankZero(rank),
        () ->
            InetSocketAddress.createUnresolved(
                environment.getString("MASTER_ADDR"), environment.getPort("MASTER_PORT") + 1));
  }

  private DefaultRendezvous createOpenMpiRendezvous(int rank) {
    int size = environment.getInt("OMPI_COMM_WORLD_SIZE");
    return createSocketRendezvous(
        rank,
        size,
        "openmpi " + environment.getString("PMIX_NAMESPACE"),
        environment.hasValue("OMPI_COMM_WORLD_LOCAL_SIZE", size),
        RendezvousListener.ofRankZero(rank),
        () -> {
          throw new LaunchException(
              "Open MPI does not tell ranks on other hosts where rank 0 is. Set %s to its HOST:PORT."
                  .formatted(Setting.RENDEZVOUS.spellings()));
        });
  }

  private DefaultRendezvous createPmiDescriptorRendezvous(int rank) {
    int size = environment.getInt("PMI_SIZE");
    int descriptor = environment.getInt("PMI_FD");
    return createPmiRendezvous(() -> PmiClient.openDescriptor(descriptor), rank, size);
  }

  private DefaultRendezvous connectToPmiPort(int pmiId) {
    var session = PmiPortSession.getOrConnect(environment.getString("PMI_PORT"), pmiId, timeout);
    return createPmiRendezvous(session::client, session.rank(), session.size());
  }

  private DefaultRendezvous createPmiRendezvous(Supplier<PmiClient> connector, int rank, int size) {
    boolean oneHost =
        environment.isSet("MPI_LOCALNRANKS")
            ? environment.hasValue("MPI_LOCALNRANKS", size)
            : environment.hasValue("SLURM_STEP_NUM_NODES", 1);
    return new DefaultRendezvous(
        rank, size, new PmiExchange(connector, rank, size, timeout), oneHost, null);
  }

  private DefaultRendezvous connectToPmix(int rank) {
    var session = PmixSession.getOrConnect(timeout);
    return new DefaultRendezvous(
        rank,
        session.getSize(),
        line -> session.allGather(line, timeout),
        session.isOneHost(),
        null);
  }

  private DefaultRendezvous createSlurmRendezvous(int rank) {
    // Both are unsigned 32-bit numbers: salloc's interactive step is 0xfffffffa.
    long job = environment.getLong("SLURM_JOB_ID");
    long step = environment.getLong("SLURM_STEP_ID");
    return createSocketRendezvous(
        rank,
        environment.getInt("SLURM_STEP_NUM_TASKS"),
        "slurm " + job + "." + step,
        environment.hasValue("SLURM_STEP_NUM_NODES", 1),
        selectSlurmListener(rank),
        () ->
            InetSocketAddress.createUnresolved(
                SlurmNodes.resolveHost(getFirstNode(environment.getString("SLURM_STEP_NODELIST"))),
                FIRST_SLURM_PORT + Math.floorMod(job * 97 + step, SLURM_PORT_COUNT)));
  }

  /** No variable tells the other tasks where an arbitrary distribution has put rank 0. */
  private RendezvousListener selectSlurmListener(int rank) {
    if (!environment.getOrEmpty("SLURM_DISTRIBUTION").startsWith("arbitrary")) {
      return RendezvousListener.ofRankZero(rank);
    }
    String node = getFirstNode(environment.getString("SLURM_STEP_NODELIST"));
    return new RendezvousListener(
        "the first task on " + node,
        node.equals(environment.getString("SLURMD_NODENAME"))
            && environment.getInt("SLURM_LOCALID") == 0);
  }

  /** For {@code rack[2-3]n[07,09],login}, returns {@code rack2n07}. */
  static String getFirstNode(String nodeList) {
    return nodeList.replaceAll("\\[(\\w+)[^]]*]", "$1").split(",", 2)[0];
  }

  private DefaultRendezvous createSocketRendezvous(
      int rank,
      int size,
      String job,
      boolean oneHost,
      RendezvousListener defaultListener,
      Supplier<InetSocketAddress> defaultAddress) {
    if (size == 1) {
      // No socket, since the commands of an interactive shell share one job name.
      return new DefaultRendezvous(rank, size, List::of, true, null);
    }
    InetSocketAddress configuredAddress = settings.getRendezvousAddress().orElse(null);
    if (configuredAddress != null) {
      boolean loopbackOnly = TcpEndpoint.isLoopback(configuredAddress);
      var endpoint =
          new TcpEndpoint(configuredAddress, loopbackOnly, job, SecretFile.load(settings));
      var exchange = new SocketExchange(endpoint, rank, size, timeout);
      return new DefaultRendezvous(rank, size, exchange, oneHost || loopbackOnly, null);
    }
    if (oneHost) {
      var exchange = new SocketExchange(UnixSocketEndpoint.forJobName(job), rank, size, timeout);
      return new DefaultRendezvous(rank, size, exchange, true, null);
    }
    // Listen on all interfaces: MASTER_ADDR may be localhost on rank 0's host alone.
    var endpoint = new TcpEndpoint(defaultAddress.get(), false, job, SecretFile.load(settings));
    var exchange = new SocketExchange(endpoint, defaultListener, rank, size, timeout);
    return new DefaultRendezvous(rank, size, exchange, false, null);
  }
}
