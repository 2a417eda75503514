package dev.tutti.engine.fault;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.tutti.engine.control.ControlMessage;
import dev.tutti.engine.control.ControlMessageSender;
import dev.tutti.engine.state.Group;
import dev.tutti.hash.Hashes;
import org.jspecify.annotations.Nullable;

/**
 * Lets a few ranks diagnose a stall or a timeout for their whole group. A diagnosis may query every
 * rank, so one on each rank would send P² messages.
 *
 * <p>Each rank waits for a pseudo-random number of slots, and each slot has twice as many ranks as
 * the one before. The ranks of the first occupied slot, of which O(1) are expected, announce their
 * diagnoses. The others then leave the call to them.
 */
public final class DiagnosisElection {
  /** Up to this size, every rank diagnoses its own calls at once. */
  private static final int MAX_RANK_COUNT_WITHOUT_ELECTION = 16;

  /** Enough for rank 0 to relay an announcement to about a thousand ranks. */
  private static final long SLOT_NS = MILLISECONDS.toNanos(20);

  /** By then the announcer has failed the group, unless its call has finished or it is paused. */
  private static final long MAX_TIMEOUT_DELAY_NS = MILLISECONDS.toNanos(1000);

  private final boolean enabled;
  private final ControlMessageSender controlSender;

  public DiagnosisElection(int rankCount, ControlMessageSender controlSender) {
    enabled = rankCount > MAX_RANK_COUNT_WITHOUT_ELECTION;
    this.controlSender = controlSender;
  }

  /** How long after a stall report is due this rank may begin its diagnosis. */
  long getDelayNs(Group group) {
    if (!enabled) {
      return 0;
    }
    int lastSlot = Integer.SIZE - Integer.numberOfLeadingZeros(group.size() - 1);
    int slot = lastSlot - Long.numberOfTrailingZeros(Hashes.mix(group.id, group.rank));
    return Math.max(0, slot) * SLOT_NS;
  }

  /** How long after a call's timeout this rank may begin its diagnosis. */
  long getTimeoutDelayNs(Group group, long nowNs) {
    return isWithin(group.timeoutAnnouncedNs, MAX_TIMEOUT_DELAY_NS, nowNs)
        ? MAX_TIMEOUT_DELAY_NS
        : getDelayNs(group);
  }

  /**
   * Whether a rank has just reported on a group that has been stalled for {@code elapsedNs}. The
   * report before that was half of {@code elapsedNs} ago, which must not count.
   */
  boolean isStallReported(Group group, long elapsedNs, long nowNs) {
    return isWithin(group.stallAnnouncedNs, elapsedNs / 3, nowNs);
  }

  void announce(Group group, boolean isTimeout, long nowNs) {
    if (enabled) {
      controlSender.sendToGroup(group, new ControlMessage.DiagnosisStarted(group.id, isTimeout));
      recordAnnouncement(group, isTimeout, nowNs);
    }
  }

  void recordAnnouncement(Group group, boolean isTimeout, long nowNs) {
    if (isTimeout) {
      group.timeoutAnnouncedNs = nowNs;
    } else {
      group.stallAnnouncedNs = nowNs;
    }
  }

  private static boolean isWithin(@Nullable Long timeNs, long durationNs, long nowNs) {
    return timeNs != null && nowNs - timeNs < durationNs;
  }
}
