package dev.tutti.cli;

import dev.tutti.data.Datatype;
import dev.tutti.data.Op;
import dev.tutti.dsl.Algorithm;
import dev.tutti.dsl.Call;
import dev.tutti.dsl.Collective;
import dev.tutti.dsl.Placement;
import dev.tutti.select.ByteSize;
import dev.tutti.verify.Scenario;
import dev.tutti.verify.Scenario.InPlace;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that describe a call. */
final class CallOptions {
  private static final int MAX_RANK_COUNT = 1 << 20;

  /** The element type and op of a reduction. */
  enum OperandKind {
    FLOATS,
    INTEGERS,
    ORDERED
  }

  @Option(
      names = {"-n", "-np"},
      paramLabel = "N",
      description = "The number of ranks.")
  @Nullable Integer rankCount;

  @Option(
      names = "--bytes",
      paramLabel = "B",
      description = "The size of the vector, or of one block: 8, 64K, 16M. Default: 1K.")
  String bytes = "1K";

  @Option(names = "--root", paramLabel = "RANK", description = "Default: 0.")
  int root;

  @Option(
      names = "--op",
      paramLabel = "floats|integers|ordered",
      description =
          "A sum of floats (the default) or of integers, or a noncommutative user-defined op.")
  OperandKind operandKind = OperandKind.FLOATS;

  @Option(names = "--ranks-per-host", paramLabel = "N", description = "Default: all on one host.")
  int ranksPerHost = MAX_RANK_COUNT;

  @Option(names = "--crowded", description = "The hosts are oversubscribed: more ranks than cores.")
  boolean crowded;

  @Option(names = "--udp", description = "Ranks use UDP even within a host.")
  boolean udp;

  @Option(names = "--in-place", description = "Every rank calls in place.")
  boolean inPlace;

  @Option(
      names = "--uneven",
      description = "Uses unequal block sizes, where the collective allows them.")
  boolean uneven;

  @Option(
      names = "--accumulate",
      description = "A halo exchange reduces ghost values into their owners.")
  boolean accumulate;

  Scenario createScenario(Algorithm algorithm) {
    var inPlaceRanks = inPlace ? InPlace.EVERY_RANK : InPlace.NO_RANK;
    return new Scenario(
        algorithm, createCall(algorithm.collective()), createPlacement(), uneven, inPlaceRanks);
  }

  Call createCall(Collective collective) {
    Call call = Scenario.shape(collective, ByteSize.parse(bytes));
    if (collective.reduces() && operandKind != OperandKind.FLOATS) {
      Datatype type = call.type().equals(Datatype.FLOAT64) ? Datatype.INT64 : call.type();
      Op op = operandKind == OperandKind.ORDERED ? Op.ordered("ordered", (_, _, _) -> {}) : Op.SUM;
      call = Call.of(collective, type, call.count(), op);
    }
    if (accumulate && collective == Collective.HALO) {
      call = Call.of(collective, call.type(), call.count(), Op.SUM);
    }
    return collective.rooted() ? call.withRoot(root) : call;
  }

  Placement createPlacement() {
    if (rankCount == null || rankCount < 1 || rankCount > MAX_RANK_COUNT) {
      throw new IllegalArgumentException(
          "give the number of ranks with -n, from 1 to " + MAX_RANK_COUNT);
    }
    Placement placement = Placement.blocks(rankCount, ranksPerHost).withCrowded(crowded);
    return udp ? placement.withUdp(true) : placement;
  }
}
