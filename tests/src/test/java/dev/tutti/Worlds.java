package dev.tutti;

import dev.tutti.engine.Engine;
import dev.tutti.internal.call.CallIssuer;
import dev.tutti.internal.job.JobRank;
import dev.tutti.select.AlgorithmSelector;
import dev.tutti.select.SelectionTable;
import dev.tutti.transport.Transport;
import java.util.List;

/** Gives tests the real communicator over an engine of their own. */
public final class Worlds {
  private static final AlgorithmSelector SELECTOR =
      AlgorithmSelector.of(SelectionTable.getDefault(), List.of());

  private Worlds() {}

  public static Communicator createWorld(Engine engine, Transport transport) {
    return JobRank.createWorld(
        new CallIssuer(engine, engine.world().rootContext()), transport, SELECTOR, false);
  }
}
