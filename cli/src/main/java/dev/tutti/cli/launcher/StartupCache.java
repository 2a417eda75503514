package dev.tutti.cli.launcher;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import dev.tutti.aeron.common.RankDirectory;
import dev.tutti.launch.process.AotTrainingRun;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * The JDK's ahead-of-time caches of loaded and linked classes: one for the launcher, which {@code
 * bin/tutti} passes, and one for ranks. That script names their directory after the JDK in use.
 */
public final class StartupCache {
  private static final String CACHE_DIRECTORY = System.getProperty("dev.tutti.startup", "");

  /** Flags that are compatible with a cache. A JVM that rejects one starts slower than without. */
  private static final String COMPATIBLE_FLAG_REGEX = "-D.*|-X(mx|ms|ss).*|-[ed]a(:.*)?";

  private static final String TRAINING_SOURCE =
      "void main() { dev.tutti.Job.run(world -> IO.println(\"rank \" + world.rank())); }";

  private StartupCache() {}

  static List<String> getRankFlags(ResolvedProgram program, List<String> userFlags) {
    Path cacheFile = Path.of(CACHE_DIRECTORY, "rank");
    if (CACHE_DIRECTORY.isEmpty()
        || !Files.exists(cacheFile)
        || !program.hasTuttiFirstOnClassPath()
        || !userFlags.stream().allMatch(flag -> flag.matches(COMPATIBLE_FLAG_REGEX))) {
      return List.of();
    }
    return List.of(
        "-XX:AOTCache=" + cacheFile,
        "-Xlog:aot*=off,cds*=off",
        "-XX:+UnlockDiagnosticVMOptions",
        // Replayed profiles would optimize every program for the training run.
        "-XX:-AOTReplayTraining");
  }

  /** Creates both caches from concurrent training runs of the launcher and of a rank. */
  public static void createCaches() throws IOException, InterruptedException {
    if (CACHE_DIRECTORY.isEmpty()) {
      throw new IOException(
          "Cannot create the caches while JAVA_TOOL_OPTIONS or JDK_JAVA_OPTIONS is set");
    }
    RankDirectory.delete(Path.of(CACHE_DIRECTORY));
    Path tempDirectory =
        Files.createTempDirectory(Files.createDirectories(Path.of(CACHE_DIRECTORY)), "temp");
    try {
      var launcherCommand = new ArrayList<>(Launcher.getTuttiCommand());
      launcherCommand.add(1, "-Ddev.tutti.cache=" + tempDirectory);
      launcherCommand.addAll(
          List.of(
              "run",
              "-n",
              "1",
              Files.writeString(tempDirectory.resolve("Hello.java"), TRAINING_SOURCE).toString()));
      var program = new ResolvedProgram(RankJvm.LIBRARY_CLASS_PATH, AotTrainingRun.class.getName());
      List<String> rankCommand =
          new RankJvm().createProcessBuilder(program, List.of(), List.of(), () -> 0).command();
      var trainingProcesses =
          List.of(
              TrainingProcess.start(launcherCommand, tempDirectory.resolve("launcher")),
              TrainingProcess.start(rankCommand, tempDirectory.resolve("rank")));
      for (TrainingProcess training : trainingProcesses) {
        training.process.waitFor();
      }
      for (TrainingProcess training : trainingProcesses) {
        training.installCache();
      }
    } finally {
      RankDirectory.delete(tempDirectory);
    }
  }

  private record TrainingProcess(Process process, Path cacheFile) {
    static TrainingProcess start(List<String> command, Path cacheFile) throws IOException {
      var trainingCommand = new ArrayList<>(command);
      trainingCommand.addAll(
          1,
          List.of(
              "-XX:AOTCacheOutput=" + cacheFile,
              "-XX:+UnlockDiagnosticVMOptions",
              // Machine code would tie the cache to this processor, and a cluster's hosts may
              // differ.
              "-XX:-AOTAdapterCaching"));
      var builder = new ProcessBuilder(trainingCommand);
      // This process may belong to a job, whose variables must not affect the training run.
      builder.environment().keySet().removeIf(name -> name.startsWith("TUTTI_"));
      builder.redirectErrorStream(true).redirectOutput(getLogFile(cacheFile).toFile());
      return new TrainingProcess(builder.start(), cacheFile);
    }

    void installCache() throws IOException {
      if (process.exitValue() != 0 || !Files.exists(cacheFile)) {
        throw new IOException(
            "The training run did not create "
                + cacheFile
                + ":\n"
                + Files.readString(getLogFile(cacheFile)));
      }
      Files.move(cacheFile, Path.of(CACHE_DIRECTORY).resolve(cacheFile.getFileName()), ATOMIC_MOVE);
    }

    private static Path getLogFile(Path cacheFile) {
      return Path.of(cacheFile + ".log");
    }
  }
}
