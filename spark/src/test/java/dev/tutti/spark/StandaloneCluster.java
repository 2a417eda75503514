package dev.tutti.spark;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import org.apache.spark.SparkConf;
import org.apache.spark.launcher.JavaModuleOptions;

/**
 * A Spark master and a worker, as processes that listen only on the loopback address. Their
 * installation has this JVM's jars except Tutti's, which executors fetch as an application's jars.
 */
final class StandaloneCluster implements AutoCloseable {
  private static final String HOST = "127.0.0.1";
  private static final Duration TIMEOUT = Duration.ofSeconds(90);
  private static final Pattern MASTER_URL = Pattern.compile("master at (spark://\\S+:\\d+)\\s");
  private static final Pattern APPLICATION_JAR =
      Pattern.compile("/tutti-[^/]+\\.jar$|/(net/openhft|org/jgrapht|org/jheaps)/");

  private final Path home;
  private final List<String> applicationJars = new ArrayList<>();
  private final List<Process> daemons = new ArrayList<>();
  private final Thread shutdownHook = new Thread(this::destroyProcesses);
  private final String masterUrl;

  /** Keeps all files in the empty directory {@code home}. */
  StandaloneCluster(Path home, int coreCount) throws IOException {
    if (!HOST.equals(System.getenv("SPARK_LOCAL_IP"))) {
      throw new IllegalStateException("The driver needs SPARK_LOCAL_IP=" + HOST);
    }
    this.home = home;
    installJars();
    Runtime.getRuntime().addShutdownHook(shutdownHook);
    Path masterLog = startDaemon("master.Master");
    waitUntil("the master starts", () -> MASTER_URL.matcher(readLog(masterLog)).find());
    masterUrl = MASTER_URL.matcher(readLog(masterLog)).results().findFirst().orElseThrow().group(1);
    Path workerLog = startDaemon("worker.Worker", "-c", "" + coreCount, "-m", "8g", masterUrl);
    waitUntil("the worker registers", () -> readLog(workerLog).contains("Successfully registered"));
  }

  /** The configuration of an application whose executors have {@code coresPerExecutor} slots. */
  SparkConf createConf(int coresPerExecutor) {
    return new SparkConf()
        .setMaster(masterUrl)
        .setAppName("tutti")
        .setJars(applicationJars.toArray(String[]::new))
        .set("spark.driver.host", HOST)
        .set("spark.ui.enabled", "false")
        .set("spark.sql.warehouse.dir", home.resolve("warehouse").toString())
        .set("spark.executor.cores", "" + coresPerExecutor)
        .set("spark.executor.extraJavaOptions", ClusterRequirements.JVM_FLAG);
  }

  /** The master, the worker and the executors. */
  List<ProcessHandle> listProcesses() {
    return daemons.stream()
        .flatMap(daemon -> Stream.concat(Stream.of(daemon.toHandle()), daemon.descendants()))
        .toList();
  }

  static void waitUntil(String description, BooleanSupplier condition) {
    long deadlineNs = System.nanoTime() + TIMEOUT.toNanos();
    while (!condition.getAsBoolean()) {
      if (System.nanoTime() - deadlineNs > 0) {
        throw new AssertionError("Timed out waiting until " + description);
      }
      try {
        Thread.sleep(50);
      } catch (InterruptedException e) {
        throw new AssertionError("Interrupted while waiting until " + description, e);
      }
    }
  }

  private void installJars() throws IOException {
    Path jars = Files.createDirectory(home.resolve("jars"));
    Files.createFile(home.resolve("RELEASE"));
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      if (entry.isEmpty()) {
        continue;
      }
      Path path = Path.of(entry).toAbsolutePath();
      if (Files.isDirectory(path)) {
        String jar = home.resolve("classes-" + applicationJars.size() + ".jar").toString();
        String[] arguments = {"--create", "--no-compress", "--file", jar, "-C", entry, "."};
        if (ToolProvider.findFirst("jar").orElseThrow().run(System.out, System.err, arguments)
            != 0) {
          throw new IOException("Cannot create a jar from " + entry);
        }
        applicationJars.add(jar);
      } else if (APPLICATION_JAR.matcher(entry).find()) {
        applicationJars.add(entry);
      } else if (Files.exists(path)) {
        Files.createSymbolicLink(jars.resolve(path.getFileName()), path);
      }
    }
  }

  /** Returns the daemon's log. */
  private Path startDaemon(String className, String... arguments) throws IOException {
    String javaHome = System.getProperty("java.home");
    var command = new ArrayList<>(List.of(javaHome + "/bin/java", "-cp", home + "/jars/*"));
    command.addAll(List.of(JavaModuleOptions.defaultModuleOptionArray()));
    command.addAll(List.of("-Xmx512m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"));
    command.add("-Dspark.master.rest.enabled=false");
    command.add("org.apache.spark.deploy." + className);
    command.addAll(List.of("--host", HOST, "--port", "0", "--webui-port", "0"));
    command.addAll(List.of(arguments));
    Path log = home.resolve(className + ".log");
    var builder = new ProcessBuilder(command).redirectErrorStream(true);
    builder
        .environment()
        .putAll(
            Map.of(
                "JAVA_HOME",
                javaHome,
                "SPARK_HOME",
                home.toString(),
                "SPARK_LOCAL_DIRS",
                home.resolve("local").toString(),
                "SPARK_SCALA_VERSION",
                "2.13"));
    daemons.add(builder.redirectOutput(log.toFile()).start());
    return log;
  }

  private String readLog(Path log) {
    try {
      String text = Files.readString(log);
      if (!daemons.getLast().isAlive()) {
        throw new IllegalStateException("A Spark daemon has exited:\n" + text);
      }
      return text;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void destroyProcesses() {
    List<ProcessHandle> processes = listProcesses();
    processes.forEach(ProcessHandle::destroyForcibly);
    daemons.forEach(daemon -> daemon.onExit().join());
  }

  @Override
  public void close() {
    destroyProcesses();
    Runtime.getRuntime().removeShutdownHook(shutdownHook);
  }
}
