package dev.tutti.cli;

import dev.tutti.simulate.LogGP;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The option that sets the simulator's LogGP parameters. */
final class LogGPOptions {
  @Option(
      names = "--loggp",
      paramLabel = "KEY=NS,...",
      description =
          "LogGP parameters in nanoseconds: L, o, g, and for each byte G, O, copy, reduce."
              + " Omitted parameters default to those of shared memory.")
  @Nullable String overrides;

  LogGP getParameters() {
    return applyTo(LogGP.SHARED_MEMORY);
  }

  LogGP applyTo(LogGP base) {
    return overrides == null ? base : base.with(overrides);
  }
}
