package dev.tutti.launch.detect;

import dev.tutti.launch.check.LaunchException;
import java.util.List;

/** The supported families of launcher environment variables. */
enum LauncherType {
  TORCHRUN("RANK"),
  OPEN_MPI("OMPI_COMM_WORLD_RANK"),
  PMI_DESCRIPTOR("PMI_RANK"),
  PMI_PORT("PMI_ID"),
  PMIX("PMIX_RANK"),
  SLURM("SLURM_PROCID"),
  NONE("");

  private record UnsupportedLauncher(String rankVariable, String name) {}

  private static final List<UnsupportedLauncher> UNSUPPORTED_LAUNCHERS =
      List.of(
          new UnsupportedLauncher("PALS_RANKID", "HPE's PALS"),
          new UnsupportedLauncher("ALPS_APP_PE", "Cray's aprun"),
          new UnsupportedLauncher("FLUX_TASK_RANK", "Flux"),
          new UnsupportedLauncher("MV2_COMM_WORLD_RANK", "MVAPICH's mpirun_rsh"),
          new UnsupportedLauncher("MPIRUN_RANK", "MVAPICH's mpirun_rsh"),
          new UnsupportedLauncher("MP_CHILD", "IBM's POE"));

  private final String rankVariable;

  LauncherType(String rankVariable) {
    this.rankVariable = rankVariable;
  }

  int getRank(LauncherEnvironment environment) {
    return this == NONE ? 0 : environment.getInt(rankVariable);
  }

  /**
   * Launchers nest, so the order matters.
   *
   * @throws LaunchException if the innermost launcher is recognized but not supported
   */
  static LauncherType detectFrom(LauncherEnvironment environment) {
    boolean inSlurmStep = environment.isSet("SLURM_STEP_NUM_TASKS");
    if (environment.isSet("RANK") && environment.isSet("WORLD_SIZE")) {
      return TORCHRUN;
    } else if (environment.isSet("OMPI_COMM_WORLD_RANK")) {
      return OPEN_MPI;
    } else if (environment.isSet("PMI_FD")) {
      return PMI_DESCRIPTOR;
    } else if (environment.isSet("PMI_PORT") && environment.isSet("PMI_ID")) {
      return PMI_PORT;
    } else if (environment.isSet("PMIX_RANK")
        // srun --mpi=pmix also sets Slurm's variables, which need no native library.
        && !(inSlurmStep && environment.getOrEmpty("PMIX_NAMESPACE").startsWith("slurm."))) {
      return PMIX;
    }
    rejectUnsupportedLaunchers(environment, inSlurmStep);
    return inSlurmStep ? SLURM : detectIncomplete(environment);
  }

  private static void rejectUnsupportedLaunchers(
      LauncherEnvironment environment, boolean inSlurmStep) {
    for (UnsupportedLauncher launcher : UNSUPPORTED_LAUNCHERS) {
      String rank = environment.getOrEmpty(launcher.rankVariable);
      // srun's plugins for Cray systems copy the task's rank into such variables.
      boolean setBySlurm = inSlurmStep && rank.equals(environment.getOrEmpty("SLURM_PROCID"));
      if (!rank.isEmpty() && !setBySlurm) {
        throw new LaunchException(
            """
            %s is set, but %s is not supported without PMI_FD or PMIX_RANK. Enable its PMI-1 or \
            PMIx service, or set RANK, WORLD_SIZE, MASTER_ADDR and MASTER_PORT for every rank.\
            """
                .formatted(launcher.rankVariable, launcher.name));
      }
    }
  }

  /** A partial set of variables must be an error, and not many jobs of one rank. */
  private static LauncherType detectIncomplete(LauncherEnvironment environment) {
    if (environment.isSet("RANK") || environment.isSet("WORLD_SIZE")) {
      return TORCHRUN;
    } else if (environment.isSet("OMPI_COMM_WORLD_SIZE")) {
      return OPEN_MPI;
    } else if (environment.isSet("PMI_RANK") || environment.isSet("PMI_SIZE")) {
      return PMI_DESCRIPTOR;
    } else if (environment.isSet("PMI_PORT") || environment.isSet("PMI_ID")) {
      return PMI_PORT;
    }
    return environment.isSet("PMIX_NAMESPACE") ? PMIX : NONE;
  }
}
