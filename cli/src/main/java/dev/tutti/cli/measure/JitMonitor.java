package dev.tutti.cli.measure;

import java.lang.management.ManagementFactory;
import javax.management.JMException;
import javax.management.ObjectName;

/** Detects JIT compilation, which is slow to finish while ranks spin on every core. */
final class JitMonitor {
  /** Compilation time to ignore: the monitoring code itself is compiled occasionally. */
  private static final long IDLE_COMPILATION_MS = 3;

  private long totalCompilationMs;

  /** Returns whether a compilation is in progress, or occurred since the previous call. */
  boolean wasBusy() {
    long previousMs = totalCompilationMs;
    totalCompilationMs = ManagementFactory.getCompilationMXBean().getTotalCompilationTime();
    return totalCompilationMs - previousMs > IDLE_COMPILATION_MS
        || readCompilerQueue().contains("::")
        || isKernelWarmupRunning();
  }

  /** A vector kernel is compiled on dummy operands, with pauses, before it is used. */
  private static boolean isKernelWarmupRunning() {
    return Thread.getAllStackTraces().keySet().stream()
        .anyMatch(thread -> thread.getName().equals("tutti-vector-warmup"));
  }

  /** Returns the output of {@code jcmd Compiler.queue}, which lists {@code Class::method} names. */
  private static String readCompilerQueue() {
    try {
      var commands = new ObjectName("com.sun.management:type=DiagnosticCommand");
      return (String)
          ManagementFactory.getPlatformMBeanServer().invoke(commands, "compilerQueue", null, null);
    } catch (JMException e) {
      throw new IllegalStateException("cannot run the diagnostic command Compiler.queue", e);
    }
  }
}
