package dev.tutti.compile;

import dev.tutti.shaded.agrona.BitUtil;
import java.util.List;

/**
 * Limits how many long calls of a batch run at once, so that their scratch memory is bounded and a
 * block is still in the cache when its next round needs it. Consecutive long calls form groups, and
 * a group starts when the one {@link #LANE_COUNT} before it has ended, whose scratch it reuses.
 * Calls wait only for earlier calls, none of whose messages is joined, so this adds no deadlock.
 */
final class BatchWindow {
  static final int NO_GROUP = -1;
  static final int LANE_COUNT = 3;

  /** Enough to hide a network's latency. */
  private static final long MIN_GROUP_BYTES = 1 << 20;

  private final int[] groups;
  private final long[] scratchOffsets;
  private final long scratchBytes;

  BatchWindow(List<BatchMember> members) {
    groups = new int[members.size()];
    scratchOffsets = new long[members.size()];
    // Lane 0 holds the scratch of the calls that are in no group.
    long[] laneBytes = new long[1 + LANE_COUNT];
    int group = 0;
    long groupBytes = 0;
    long groupScratchBytes = 0;
    for (int index = 0; index < groups.length; index++) {
      BatchMember member = members.get(index);
      long byteCount = alignToCacheLine(member.schedule().getScratchBytes());
      if (member.longCallBytes() == 0) {
        groups[index] = NO_GROUP;
        scratchOffsets[index] = laneBytes[0];
        laneBytes[0] += byteCount;
        continue;
      }
      if (groupBytes >= MIN_GROUP_BYTES) {
        group++;
        groupBytes = 0;
        groupScratchBytes = 0;
      }
      groups[index] = group;
      scratchOffsets[index] = groupScratchBytes;
      groupBytes += member.longCallBytes();
      groupScratchBytes += byteCount;
      laneBytes[getLane(index)] = Math.max(laneBytes[getLane(index)], groupScratchBytes);
    }
    for (int lane = 1; lane < laneBytes.length; lane++) {
      laneBytes[lane] += laneBytes[lane - 1];
    }
    for (int index = 0; index < groups.length; index++) {
      scratchOffsets[index] += groups[index] == NO_GROUP ? 0 : laneBytes[getLane(index) - 1];
    }
    scratchBytes = laneBytes[LANE_COUNT];
  }

  static long alignToCacheLine(long byteCount) {
    return BitUtil.align(byteCount, (long) BitUtil.CACHE_LINE_LENGTH);
  }

  /** Returns the group of a long call, counted from 0, or {@link #NO_GROUP}. */
  int getGroup(int callIndex) {
    return groups[callIndex];
  }

  long getScratchOffset(int callIndex) {
    return scratchOffsets[callIndex];
  }

  long getScratchBytes() {
    return scratchBytes;
  }

  private int getLane(int callIndex) {
    return 1 + groups[callIndex] % LANE_COUNT;
  }
}
