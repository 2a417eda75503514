package dev.tutti.dsl.batch;

import dev.tutti.data.Layout;
import dev.tutti.dsl.Call;
import dev.tutti.dsl.Collective;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The forms of a call that do not depend on what only one rank knows: whether it is in place, the
 * offsets of its blocks, and the counts of an irregular call.
 */
public final class ReferenceCalls {
  private ReferenceCalls() {}

  /** Whether only the two ends of a message know its size. */
  public static boolean isIrregular(Collective collective) {
    return collective == Collective.GATHERV
        || collective == Collective.SCATTERV
        || collective.slotPerBlock();
  }

  /**
   * Returns the call that stands for {@code rank}'s when rounds are computed. Every rank derives
   * the same one from its own {@code call}. The blocks of an irregular one have one element each.
   */
  public static Call deriveReferenceCall(Call call, int rank, int rankCount) {
    Call packed = toPackedForm(call);
    if (!isIrregular(call.collective())) {
      Layout blocks = findLayout(packed);
      return blocks == null ? packed : packed.withCount(blocks.count(rank));
    }
    Layout blocks = Layout.ofBalanced(rankCount, rankCount);
    Layout atRoot = rank == call.root() ? blocks : null;
    return switch (call.collective()) {
      case GATHERV -> packed.withCount(1).withLayouts(null, atRoot);
      case SCATTERV -> packed.withCount(1).withLayouts(atRoot, null);
      default -> packed.withLayouts(blocks, blocks);
    };
  }

  /** Returns the same call, but not in place, and with its blocks in rank order without gaps. */
  static Call toPackedForm(Call call) {
    return call.withInPlace(false).withLayouts(packLayout(call.from()), packLayout(call.to()));
  }

  /**
   * Returns the size of the vector or of a typical block, which all ranks of a regular call know.
   */
  static long getSharedBytes(Call call) {
    Layout blocks = findLayout(call);
    return call.elementBytes() * (blocks == null ? call.count() : blocks.total() / blocks.ranks());
  }

  private static @Nullable Layout findLayout(Call call) {
    return call.from() != null ? call.from() : call.to();
  }

  private static @Nullable Layout packLayout(@Nullable Layout layout) {
    return layout == null
        ? null
        : Layout.of(IntStream.range(0, layout.ranks()).mapToLong(layout::count).toArray());
  }
}
