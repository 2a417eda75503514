package dev.tutti.select;

import dev.tutti.data.Layout;
import dev.tutti.data.Op;
import dev.tutti.dsl.Call;
import dev.tutti.dsl.Collective;
import dev.tutti.dsl.Placement;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * An attribute of a call that a rule can test. Its value must be equal on all ranks, or they would
 * select different algorithms, so none depends on in-place calls or on counts that only some ranks
 * know.
 */
enum CallAttribute {
  RANKS,
  HOSTS,
  /** The mean, rounded down. */
  RANKS_PER_HOST,
  /** The size of the vector, or the mean size of a block. */
  BYTES,
  /** The size of the vector, or the sum of one block per rank. */
  TOTAL_BYTES,
  UNEVEN,
  FEWER_ELEMENTS_THAN_RANKS,
  POWER_OF_TWO,
  /** Each host's ranks are consecutive. */
  IN_BLOCKS,
  CROWDED,
  UDP,
  FLOATS,
  USER_OP,
  COMMUTATIVE;

  boolean isNumeric() {
    return switch (this) {
      case RANKS, HOSTS, RANKS_PER_HOST, BYTES, TOTAL_BYTES -> true;
      default -> false;
    };
  }

  /** Whether every rank knows this attribute in a call of {@code collective}. */
  boolean isKnownOnAllRanks(Collective collective) {
    boolean localCounts =
        switch (collective) {
          case GATHERV, SCATTERV, ALLTOALLV, ALLTOALLW, HALO, ROUTE -> true;
          default -> false;
        };
    return switch (this) {
      case BYTES, TOTAL_BYTES, UNEVEN, FEWER_ELEMENTS_THAN_RANKS -> !localCounts;
      case FLOATS, USER_OP, COMMUTATIVE -> collective.reduces();
      case RANKS, HOSTS, RANKS_PER_HOST, POWER_OF_TWO, IN_BLOCKS, CROWDED, UDP -> true;
    };
  }

  /** Returns the attribute's value; a boolean attribute is 1 or 0. */
  long evaluate(Call call, Placement placement) {
    int ranks = placement.size();
    Op op = call.op();
    return switch (this) {
      case RANKS -> ranks;
      case HOSTS -> placement.hosts();
      case RANKS_PER_HOST -> ranks / placement.hosts();
      case BYTES -> countElements(call, ranks) * call.elementBytes() / countBlocks(call, ranks);
      case TOTAL_BYTES -> countElements(call, ranks) * call.elementBytes();
      case UNEVEN -> toNumber(isUneven(getLayout(call)));
      case FEWER_ELEMENTS_THAN_RANKS -> toNumber(countElements(call, ranks) < ranks);
      case POWER_OF_TWO -> toNumber(Integer.bitCount(ranks) == 1);
      case IN_BLOCKS -> toNumber(isInBlocks(placement));
      case CROWDED -> toNumber(placement.crowded());
      case UDP -> toNumber(placement.udp());
      case FLOATS -> toNumber(call.type().isFloatingPoint());
      case USER_OP -> toNumber(op != null && !op.isBuiltIn());
      case COMMUTATIVE -> toNumber(op == null || op.isCommutative());
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }

  private static long countElements(Call call, int ranks) {
    Layout layout = getLayout(call);
    return layout == null ? call.count() * countBlocks(call, ranks) : layout.total();
  }

  private static int countBlocks(Call call, int ranks) {
    return switch (call.collective()) {
      case BCAST, REDUCE, ALLREDUCE, SCAN, EXSCAN -> 1;
      default -> ranks;
    };
  }

  private static @Nullable Layout getLayout(Call call) {
    return call.from() == null ? call.to() : call.from();
  }

  private static boolean isUneven(@Nullable Layout layout) {
    for (int rank = 1; layout != null && rank < layout.ranks(); rank++) {
      if (layout.count(rank) != layout.count(0)) {
        return true;
      }
    }
    return false;
  }

  private static boolean isInBlocks(Placement placement) {
    for (int host = 0; host < placement.hosts(); host++) {
      int last = placement.ranksOn(host) - 1;
      if (placement.rankOn(host, last) - placement.rankOn(host, 0) != last) {
        return false;
      }
    }
    return true;
  }

  private static long toNumber(boolean holds) {
    return holds ? 1 : 0;
  }
}
