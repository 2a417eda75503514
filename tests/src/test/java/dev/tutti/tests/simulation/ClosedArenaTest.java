package dev.tutti.tests.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.Worlds;
import dev.tutti.data.Datatype;
import dev.tutti.data.access.DataAccess;
import dev.tutti.engine.Engine;
import dev.tutti.engine.call.CallSignature;
import dev.tutti.engine.state.Operation;
import dev.tutti.engine.state.PointToPointEnvelope;
import dev.tutti.engine.wire.EngineLimits;
import dev.tutti.memory.MemoryRegion;
import java.lang.foreign.Arena;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

/** An arena can close after a call's argument checks, and before its operation starts. */
class ClosedArenaTest {
  @Test
  void anOperationThatStartsOnFreedMemoryFailsWithoutSendingIt() {
    var network = new SimulatedNetwork(2, new SplittableRandom(0));
    try (var _ = network.sharedMemory) {
      EngineLimits limits = EngineLimits.forJob(2, Long.MAX_VALUE);
      Engine engine = Engine.createManual(network.getTransport(0), limits, _ -> {}, () -> 0);
      Operation send;
      try (Arena arena = Arena.ofShared()) {
        MemoryRegion memory =
            DataAccess.getMemory(
                Worlds.createWorld(engine, network.getTransport(0))
                    .allocate(Datatype.INT8, 64, arena));
        var signature = new CallSignature(0, () -> "send");
        send =
            PointToPointEnvelope.createSend(1, 0, 0)
                .createOperation(
                    engine.world(),
                    signature,
                    memory.sliceForOperation(8, 8),
                    Operation.NO_TIMEOUT,
                    _ -> {});
      }
      engine.start(send, 0);
      while (!send.isComplete()) {
        engine.poll();
      }
      assertThat(send.failure())
          .isNotNull()
          .satisfies(failure -> assertThat(failure.message()).contains("arena was closed"));
    }
  }
}
