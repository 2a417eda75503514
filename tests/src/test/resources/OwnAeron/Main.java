package org.example.app;

import dev.tutti.Job;
import dev.tutti.data.Op;
import io.aeron.Aeron;
import io.aeron.AeronVersion;
import io.aeron.driver.MediaDriver;

/** Runs a job while the program's own Aeron is running, in the directory that -Daeron.dir names. */
public final class Main {
  public static void main(String[] args) {
    // The first job initializes Tutti's copy of Aeron before the program's.
    sumRanks();
    try (var driver =
            MediaDriver.launch(
                new MediaDriver.Context().resolverInterface(null).dirDeleteOnShutdown(true));
        var _ = Aeron.connect()) {
      sumRanks();
      IO.println("Aeron " + AeronVersion.VERSION + ", mtu " + driver.context().mtuLength());
    }
  }

  private static void sumRanks() {
    Job.run(
        3,
        world -> {
          long sum = world.allReduce((long) world.rank(), Op.SUM).join();
          if (world.rank() == 0) {
            IO.println("sum " + sum);
          }
        });
  }
}
