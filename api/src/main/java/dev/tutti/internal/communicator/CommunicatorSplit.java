package dev.tutti.internal.communicator;

import dev.tutti.data.Span;
import dev.tutti.engine.state.Group;
import dev.tutti.engine.state.Operation;
import dev.tutti.internal.call.CallIssuer;
import java.util.Arrays;
import java.util.Comparator;
import java.util.stream.IntStream;

/** Computes this rank's subgroup from the colors and keys gathered from all ranks. */
final class CommunicatorSplit {
  private static final int MAX_PARENT_NAME_LENGTH = 80;

  private final String method;
  private final int color;
  private final int key;
  private final int[] colorsAndKeys;

  CommunicatorSplit(String method, int color, int key, int rankCount) {
    this.method = method;
    this.color = color;
    this.key = key;
    colorsAndKeys = new int[2 * rankCount];
  }

  Span getLocalEntry() {
    return Span.of(new int[] {color, key});
  }

  Span getAllEntries() {
    return Span.of(colorsAndKeys);
  }

  /** The parent ranks that have this rank's color, in their new order. */
  int[] getMemberRanks() {
    return IntStream.range(0, colorsAndKeys.length / 2)
        .filter(rank -> colorsAndKeys[2 * rank] == color)
        .boxed()
        .sorted(Comparator.comparingInt(rank -> colorsAndKeys[2 * rank + 1]))
        .mapToInt(rank -> rank)
        .toArray();
  }

  /** Creates the subgroup's issuer, named after the creating call, as in "world.split(1)@5". */
  CallIssuer createIssuer(CallIssuer parent, Operation gather) {
    Group parentGroup = parent.group();
    String parentName =
        parentGroup.name().length() > MAX_PARENT_NAME_LENGTH ? "…" : parentGroup.name();
    String name =
        parentName
            + "."
            + method
            + (method.equals("duplicate") ? "()" : "(" + color + ")")
            + "@"
            + gather.callNumber();
    int[] members = Arrays.stream(getMemberRanks()).map(parentGroup::jobRank).toArray();
    return parent.withContext(
        parent.engine().createGroup(gather, color, name, members).rootContext(), true);
  }
}
