package dev.tutti.engine.census;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.tutti.engine.census.WaitRegistry.EngineId;
import dev.tutti.hash.Hashes;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Whether any thread of this JVM can still make a call. One census proves nothing, since a thread
 * that has been unparked looks parked until it is scheduled. Two equal ones, {@link
 * #CONFIRMATION_INTERVAL_NS} apart, show that no thread has run between them.
 *
 * @param hasActiveThread whether a thread can run user code without first receiving a message
 * @param fingerprint changes whenever an inactive thread starts, ends or resumes
 * @param waitingEngines those through which a message could resume a thread of this JVM
 */
public record ThreadCensus(
    boolean hasActiveThread, long fingerprint, List<EngineId> waitingEngines) {
  /** Exceeds the two maximum ages below together. */
  public static final long CONFIRMATION_INTERVAL_NS = MILLISECONDS.toNanos(300);

  /** Stands for a census that was not taken. */
  public static final ThreadCensus EMPTY = new ThreadCensus(false, 0, List.of());

  private static final ThreadCensus ACTIVE = new ThreadCensus(true, 0, List.of());
  private static final long MAX_CENSUS_AGE_NS = MILLISECONDS.toNanos(100);
  private static final long MAX_POLL_AGE_NS = MILLISECONDS.toNanos(150);

  private static ThreadCensus latest = ACTIVE;
  private static long latestNs = System.nanoTime() - MAX_CENSUS_AGE_NS;

  /** A census stops the JVM at a safepoint, so its engines share each one for a short time. */
  public static synchronized ThreadCensus getRecent() {
    long nowNs = System.nanoTime();
    if (nowNs - latestNs >= MAX_CENSUS_AGE_NS) {
      latestNs = nowNs;
      try {
        latest = inspectThreads();
      } catch (NoClassDefFoundError _) {
        latest = ACTIVE; // A runtime without java.management can prove nothing.
      }
    }
    return latest;
  }

  private static ThreadCensus inspectThreads() {
    long nowNs = System.nanoTime();
    List<EngineId> waitingEngines = new ArrayList<>();
    Map<Long, Long> waitStartsByThreadId = new HashMap<>();
    for (WaitRegistry registry : WaitRegistry.getOpenRegistries()) {
      if (!registry.isQuiescent()) {
        return ACTIVE;
      }
      if (registry.awaitsMessages()) {
        waitingEngines.add(registry.engineId);
      }
      registry
          .getEntriesByThreadId()
          .forEach((threadId, entry) -> {
            if (nowNs - entry.lastPollNs < MAX_POLL_AGE_NS && !entry.awaited.isComplete()) {
              waitStartsByThreadId.put(threadId, entry.startNs);
            }
          });
    }
    long fingerprint = 0;
    for (ThreadInfo thread : ManagementFactory.getThreadMXBean().dumpAllThreads(false, false)) {
      Long waitStartNs = waitStartsByThreadId.get(thread.getThreadId());
      if (waitStartNs != null) {
        fingerprint += Hashes.mix(thread.getThreadId(), waitStartNs);
      } else if (!ThreadClassifier.isServiceThread(thread)) {
        if (ThreadClassifier.isActive(thread)) {
          return ACTIVE;
        }
        long suspensionCount = thread.getWaitedCount() + thread.getBlockedCount();
        fingerprint += Hashes.mix(thread.getThreadId(), suspensionCount);
      }
    }
    return new ThreadCensus(false, fingerprint, List.copyOf(waitingEngines));
  }
}
