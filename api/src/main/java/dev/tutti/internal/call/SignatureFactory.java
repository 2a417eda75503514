package dev.tutti.internal.call;

import static dev.tutti.hash.Hashes.mix;

import dev.tutti.data.Layout;
import dev.tutti.data.access.DataAccess;
import dev.tutti.dsl.Algorithm;
import dev.tutti.dsl.Call;
import dev.tutti.dsl.Collective;
import dev.tutti.engine.call.CallSignature;
import java.util.StringJoiner;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Hashes and describes the arguments of a dense call that must be equal on all ranks. Counts that
 * only two ranks know are omitted: the size of their message checks those.
 */
final class SignatureFactory {
  private static final int MAX_DESCRIBED_COUNTS = 16;

  private SignatureFactory() {}

  static CallSignature createSignature(Call call, Algorithm algorithm, BooleanSupplier forced) {
    long hash =
        mix(mix(mix(0, algorithm.spec()), DataAccess.getTypeFingerprint(call.type())), call.root());
    if (call.op() != null) {
      hash = mix(hash, DataAccess.getOpFingerprint(call.op()));
    }
    Layout layout = findSharedLayout(call);
    if (layout != null) {
      for (int rank = 0; rank < layout.ranks(); rank++) {
        hash = mix(hash, layout.count(rank));
      }
    } else if (sharesCount(call.collective())) {
      hash = mix(hash, call.count());
    }
    return new CallSignature(
        hash, () -> describeCall(call) + (forced.getAsBoolean() ? " using " + algorithm : ""));
  }

  private static String describeCall(Call call) {
    Collective collective = call.collective();
    var text = new StringJoiner(", ", collective + "(", ")");
    Layout layout = findSharedLayout(call);
    if (layout != null) {
      text.add(describeCounts(layout) + " × " + call.type());
    } else if (collective == Collective.ALLTOALLV) {
      text.add(call.type().toString());
    } else if (collective != Collective.BARRIER && collective != Collective.ALLTOALLW) {
      text.add(call.count() + " × " + call.type());
    }
    if (call.op() != null) {
      text.add(call.op().toString());
    }
    if (collective.rooted()) {
      text.add("root " + call.root());
    }
    return text.toString();
  }

  private static String describeCounts(Layout layout) {
    var text = new StringJoiner(", ", "[", layout.ranks() > MAX_DESCRIBED_COUNTS ? ", …]" : "]");
    for (int rank = 0; rank < Math.min(layout.ranks(), MAX_DESCRIBED_COUNTS); rank++) {
      text.add(Long.toString(layout.count(rank)));
    }
    return text.toString();
  }

  private static @Nullable Layout findSharedLayout(Call call) {
    return switch (call.collective()) {
      case ALLGATHERV -> call.to();
      case REDUCE_SCATTER -> call.from();
      default -> null;
    };
  }

  private static boolean sharesCount(Collective collective) {
    return switch (collective) {
      case GATHERV, SCATTERV, ALLTOALLV, ALLTOALLW -> false;
      default -> true;
    };
  }
}
