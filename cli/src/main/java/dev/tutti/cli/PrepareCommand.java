package dev.tutti.cli;

import dev.tutti.cli.launcher.StartupCache;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;

@Command(
    name = "prepare",
    description = {
      "Shortens the start-up of jobs.",
      "Writes the JDK's ahead-of-time caches into this installation. Run it once after unpacking an archive,"
          + " and again for each new JDK. A checkout's build runs it."
    })
final class PrepareCommand implements Callable<Integer> {
  @Override
  public Integer call() throws IOException, InterruptedException {
    StartupCache.createCaches();
    return 0;
  }
}
