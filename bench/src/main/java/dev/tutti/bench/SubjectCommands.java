package dev.tutti.bench;

import static java.util.stream.Collectors.joining;

import dev.tutti.bench.model.BenchmarkSubject;
import dev.tutti.bench.model.HostNetwork;
import dev.tutti.bench.model.HostsSubject;
import dev.tutti.bench.model.LinkType;
import dev.tutti.bench.model.Trial;
import dev.tutti.cli.measure.BenchmarkRank;
import dev.tutti.launch.check.JvmFlags;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The command lines that start each {@link BenchmarkSubject} as a benchmark job. */
final class SubjectCommands {
  static final String PEERS_SCRIPT = Checkout.resolvePath("bench/peers/peers").toString();

  /** A job is suspended while the others are measured. */
  private static final String NO_STALL_REPORT = "--stall-report=3600";

  /** The output of each build command. */
  private static final Map<List<String>, String> MPI_PROGRAMS = new ConcurrentHashMap<>();

  private SubjectCommands() {}

  /** Only MPJ Express can be missing: the MPI libraries are installed on first use. */
  static boolean isAvailable(BenchmarkSubject subject) {
    return subject != BenchmarkSubject.MPJ || Files.exists(Path.of("/usr/share/mpj/lib/mpj.jar"));
  }

  /** {@code options} are passed to {@code tutti run}, and ignored for the other subjects. */
  static JobCommand createBenchmarkCommand(Trial trial, List<String> options) {
    return createLocalCommand(
        trial.subject(),
        trial.link(),
        trial.rankCount(),
        options,
        BenchmarkRank.class,
        "mpibench.c");
  }

  /** Returns a job that, given no input, makes at most one small call and exits. */
  static JobCommand createStartupCommand(Trial trial, List<String> options) {
    String program = Checkout.resolvePath("examples/Mean.java").toString();
    return trial.subject() == BenchmarkSubject.TUTTI
        ? new JobCommand(
            trial.subject().title,
            createTuttiRunCommand(trial.link(), trial.rankCount(), options, program))
        : createBenchmarkCommand(trial, options);
  }

  /** Tutti runs {@code main}, and an MPI library {@code cSource} of {@code bench/peers}. */
  static JobCommand createLocalCommand(
      BenchmarkSubject subject,
      LinkType link,
      int rankCount,
      List<String> options,
      Class<?> main,
      String cSource) {
    String ranks = Integer.toString(rankCount);
    String peer = subject.name().toLowerCase(Locale.ROOT).replace('_', '-');
    List<String> arguments =
        switch (subject) {
          case TUTTI ->
              createTuttiMainCommand(
                  link,
                  rankCount,
                  Stream.concat(Stream.of(NO_STALL_REPORT), options.stream()).toList(),
                  main);
          case MPJ -> List.of(PEERS_SCRIPT, "mpj", ranks, getClassPath());
          case OPENMPI, MPICH, INTELMPI, MPICH_TSP ->
              List.of(
                  PEERS_SCRIPT, "exec", peer, link.mpiName, ranks, buildMpiProgram(peer, cSource));
        };
    return new JobCommand(subject.title + " on " + ranks + " ranks", arguments);
  }

  /** Returns a job on new namespace hosts. MPICH's launcher starts Tutti's ranks. */
  static JobCommand createHostsCommand(HostsSubject subject, HostNetwork network) {
    return createHostsCommand(subject, network, BenchmarkRank.class, "mpibench.c");
  }

  /** Tutti runs {@code main}, and an MPI library {@code cSource} of {@code bench/peers}. */
  static JobCommand createHostsCommand(
      HostsSubject subject, HostNetwork network, Class<?> main, String cSource) {
    String hostNames =
        IntStream.range(0, network.hostCount()).mapToObj(i -> "h" + i).collect(joining(" "));
    var hosts =
        List.of(
            "env",
            "HOSTS=" + hostNames,
            "PER_HOST=" + network.ranksPerHost(),
            "MTU=" + network.mtu(),
            "SHAPING=" + network.shaping(),
            Checkout.resolvePath("tests/cluster/hosts").toString(),
            "launch");
    String library = subject.isTutti() ? "mpich" : subject.name().toLowerCase(Locale.ROOT);
    String mpiProgram = buildMpiProgram(library, cSource);
    List<String> program =
        subject.isTutti()
            ? List.of(
                Checkout.resolvePath("build/tutti/bin/tutti").toString(),
                "exec",
                "--encryption=" + (subject == HostsSubject.TUTTI_ENCRYPTED ? "on" : "off"),
                NO_STALL_REPORT,
                "-J=-XX:-UsePerfData",
                "--class-path=" + getClassPath(),
                main.getName())
            : List.of(mpiProgram);
    return new JobCommand(
        subject.label + " on " + network.formatLayout(),
        Stream.of(hosts, List.of(library), program).flatMap(List::stream).toList());
  }

  static List<String> createAesGcmCommand() {
    var java = List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    var program = List.of("-cp", getClassPath(), AesGcmBaseline.class.getName());
    return Stream.of(java, JvmFlags.ALL, program).flatMap(List::stream).toList();
  }

  static List<String> createTuttiMainCommand(
      LinkType link, int rankCount, List<String> options, Class<?> main) {
    return createTuttiRunCommand(link, rankCount, options, "-cp", getClassPath(), main.getName());
  }

  private static List<String> createTuttiRunCommand(
      LinkType link, int rankCount, List<String> options, String... program) {
    String tutti = Checkout.resolvePath("tutti").toString();
    var run =
        List.of(tutti, "run", "-n", Integer.toString(rankCount), "--transport", link.tuttiName);
    List<String> jvmOptions =
        link == LinkType.SHARED_JVM ? List.of("--ranks-per-jvm=" + rankCount) : List.of();
    return Stream.of(run, jvmOptions, options, List.of(program)).flatMap(List::stream).toList();
  }

  /** Also installs the library, so that the installation does not count against a timeout. */
  private static String buildMpiProgram(String library, String cSource) {
    return MPI_PROGRAMS.computeIfAbsent(
        List.of(PEERS_SCRIPT, "build", library, cSource),
        command -> Checkout.runCommand(command).strip());
  }

  private static String getClassPath() {
    return System.getProperty("java.class.path");
  }
}
