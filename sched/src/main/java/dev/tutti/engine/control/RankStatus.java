package dev.tutti.engine.control;

import dev.tutti.engine.census.ThreadCensus;
import java.util.List;
import java.util.Map;

/**
 * The state of a rank that waits without a timeout, and whose operations only a message can
 * advance.
 *
 * @param engineNonce see {@code WaitRegistry.EngineId}
 * @param finishedCount how many operations it has finished
 * @param isInitiator whether it looks for a deadlock itself
 * @param isLeaving whether its body has returned, and it makes no more calls
 * @param awaitedRanks those that any of its operations waits for
 * @param receiveSources the distinct sets of other ranks that its unmatched receives accept
 * @param framesSent by destination rank; -1 while more are queued
 * @param framesReceived by source rank
 */
public record RankStatus(
    long engineNonce,
    long finishedCount,
    boolean isInitiator,
    boolean isLeaving,
    List<Integer> awaitedRanks,
    List<List<Integer>> receiveSources,
    Map<Long, Long> framesSent,
    Map<Long, Long> framesReceived,
    ThreadCensus census,
    CallSummary calls) {}
