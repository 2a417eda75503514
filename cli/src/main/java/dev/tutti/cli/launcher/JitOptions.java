package dev.tutti.cli.launcher;

import java.util.ArrayList;
import java.util.List;

/**
 * Default JIT compiler flags of a rank. With a rank on every core, compiling takes its time from
 * the ranks. Each flag names the methods that it applies to, so the program's own code is compiled
 * as without them.
 */
final class JitOptions {
  /**
   * These divide a call's path into parts that are each compiled once. C2 would otherwise compile
   * the path again for each of its methods and callers, in a time that grows faster than its size.
   */
  private static final List<String> NOT_INLINED =
      List.of(
          "dev.tutti.internal.call.ArgumentBinder::bind*",
          "dev.tutti.internal.call.CallIssuer::start",
          "dev.tutti.internal.future.TuttiFuture::join",
          "dev.tutti.engine.OperationStarter::start",
          "dev.tutti.engine.WaitStrategy::await",
          "dev.tutti.engine.DutyCycle::doWork",
          "dev.tutti.engine.Maintenance::doWork",
          "dev.tutti.engine.ProgressLoop::releaseAndComplete",
          "dev.tutti.engine.TransportEventDispatcher::onFrame",
          "dev.tutti.engine.protocol.ScheduleExecutor::runStep",
          "dev.tutti.engine.protocol.MessageSender::sendEagerFrame",
          "dev.tutti.engine.protocol.MessageSender::enqueue",
          "dev.tutti.engine.protocol.SequenceMatcher::attachOrReject",
          "dev.tutti.engine.protocol.PayloadReceiver::advance",
          "dev.tutti.aeron.ipc.IpcLink::runDriver");

  /**
   * These run while a rank waits, and so become hot although their speed matters little. Their
   * timers take new branches for seconds, each of which discards the compiled code.
   */
  private static final List<String> COMPILED_LATE =
      List.of(
          "dev.tutti.engine.WaitStrategy::*",
          "dev.tutti.engine.Maintenance::*",
          "dev.tutti.engine.fault.*::*",
          "dev.tutti.aeron.AeronTransport::maintain*",
          "dev.tutti.aeron.common.EmbeddedMediaDriver::*",
          "dev.tutti.shaded.aeron.driver.DriverConductor::*");

  /** AES-GCM uses the processor's instructions only once C2 has compiled these. */
  private static final List<String> COMPILED_EARLY =
      List.of(
          "com.sun.crypto.provider.GaloisCounterMode::implGCMCrypt",
          "com.sun.crypto.provider.CounterMode::crypt",
          "com.sun.crypto.provider.GHASH::update");

  private JitOptions() {}

  static List<String> getDefaultFlags() {
    var flags = new ArrayList<>(List.of("-XX:CompileCommand=quiet"));
    for (String methods : NOT_INLINED) {
      flags.add("-XX:CompileCommand=dontinline," + methods);
    }
    for (String methods : COMPILED_LATE) {
      flags.add("-XX:CompileCommand=CompileThresholdScaling," + methods + ",30.0");
    }
    for (String methods : COMPILED_EARLY) {
      flags.add("-XX:CompileCommand=CompileThresholdScaling," + methods + ",0.01");
    }
    return flags;
  }
}
