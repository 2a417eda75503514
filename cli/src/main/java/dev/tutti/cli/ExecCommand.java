package dev.tutti.cli;

import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "exec",
    description = "Runs one process of a job that srun, mpiexec or torchrun starts.",
    customSynopsis = "LAUNCHER tutti exec [OPTION...] PROGRAM [ARG...]",
    footerHeading = "%nExamples:%n",
    footer = {
      "  srun -n 64 tutti exec examples/Heat.java",
      "  mpiexec -n 8 tutti exec -J -Xmx8g app.jar",
      "  torchrun --nproc-per-node 4 --no-python tutti exec Train.java"
    })
final class ExecCommand implements Callable<Void> {
  @Mixin RankOptions rankOptions = new RankOptions();

  @Override
  public Void call() throws IOException {
    throw rankOptions.createRankJvm().execRank(rankOptions.program, rankOptions.arguments);
  }
}
