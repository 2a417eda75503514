package dev.tutti.tests.reference;

import dev.tutti.data.Op;
import dev.tutti.dsl.Algorithm;
import dev.tutti.dsl.Call;
import dev.tutti.tests.reference.CollectiveVariant.BlockStructure;
import java.util.random.RandomGenerator;

/**
 * The global description of one collective call, and its sequential semantics. Ranks that create
 * equal cases, in any process, agree on every count and every element.
 *
 * @param count the element count of a block; an uneven block has from 0 to twice that
 * @param seed determines the values, the uneven counts, the gaps and which unused spans are null
 */
public record CollectiveCase(
    CollectiveVariant variant,
    int rankCount,
    ReferenceReduction reduction,
    int count,
    int root,
    boolean inPlace,
    long seed) {
  public static CollectiveCase of(CollectiveVariant variant, int rankCount, int count) {
    return new CollectiveCase(
        variant, rankCount, ReferenceReduction.LONG_SUM, count, 0, false, count);
  }

  /** Returns a random case, biased towards small counts. */
  public static CollectiveCase random(RandomGenerator random, int rankCount, int maxCount) {
    CollectiveVariant[] variants = CollectiveVariant.values();
    return random(random, variants[random.nextInt(variants.length)], rankCount, maxCount);
  }

  public static CollectiveCase random(
      RandomGenerator random, CollectiveVariant variant, int rankCount, int maxCount) {
    ReferenceReduction reduction =
        switch (random.nextInt(6)) {
          case 0 -> ReferenceReduction.DOUBLE_SUM;
          case 1 -> variant.isReduction() ? ReferenceReduction.ORDERED : ReferenceReduction.OPAQUE;
          default -> ReferenceReduction.ALL.get(random.nextInt(ReferenceReduction.ALL.size()));
        };
    int count = (int) Math.pow(maxCount + 2, random.nextDouble()) - 1;
    return new CollectiveCase(
        variant,
        rankCount,
        reduction,
        count,
        random.nextInt(rankCount),
        random.nextInt(3) == 0,
        random.nextLong());
  }

  public CollectiveCase withReduction(ReferenceReduction other) {
    return new CollectiveCase(variant, rankCount, other, count, root, inPlace, seed);
  }

  public CollectiveCase withRoot(int other) {
    return new CollectiveCase(variant, rankCount, reduction, count, other, inPlace, seed);
  }

  public CollectiveCase withInPlace(boolean other) {
    return new CollectiveCase(variant, rankCount, reduction, count, root, other, seed);
  }

  public CollectiveCase withSeed(long other) {
    return new CollectiveCase(variant, rankCount, reduction, count, root, inPlace, other);
  }

  public boolean isSupportedBy(Algorithm algorithm) {
    Op op = variant.isReduction() ? reduction.op() : null;
    Call descriptor = Call.of(algorithm.collective(), reduction.type(), count, op);
    return algorithm.refusal(descriptor, rankCount).isEmpty();
  }

  /** Creates one rank's spans, filled for the first round. */
  public RankCall createRankCall(int rank, SpanFactory spanFactory) {
    return new RankCall(this, rank, spanFactory);
  }

  /**
   * Returns the element count of the block that rank {@code from} contributes to rank {@code to}.
   */
  int count(int from, int to) {
    if (variant.in != BlockStructure.UNEVEN && variant.out != BlockStructure.UNEVEN) {
      return variant == CollectiveVariant.BARRIER ? 0 : count;
    }
    int sender = variant.out == BlockStructure.ONE ? -1 : from;
    int receiver = variant.in == BlockStructure.ONE ? -1 : to;
    long bits =
        inPlace
            ? getRandomBits(Math.min(sender, receiver), Math.max(sender, receiver))
            : getRandomBits(sender, receiver);
    return (bits & 3) == 0 ? 0 : (int) ((bits >>> 2) % (2L * count + 1));
  }

  /**
   * Writes the left fold of the blocks that ranks {@code first..last} contribute to rank {@code
   * to}.
   */
  void writeReduction(byte[] expectedBytes, int offset, int first, int last, int to, int round) {
    var encoding = reduction.encoding();
    var values =
        new long[count(first, to) * (int) (reduction.type().byteSize() / encoding.bytes())];
    for (int from = first; from <= last; from++) {
      long stream = mix(getRandomBits(from, variant.in == BlockStructure.ONE ? -1 : to) + round);
      for (int i = 0; i < values.length; i++) {
        long value = reduction.generator().applyAsLong(mix(stream + i));
        values[i] = from == first ? value : reduction.combine().applyAsLong(values[i], value);
      }
    }
    for (int i = 0; i < values.length; i++) {
      encoding.write(expectedBytes, offset + i * encoding.bytes(), values[i]);
    }
  }

  /** Random bits that depend only on the seed and the arguments. */
  long getRandomBits(int a, int b) {
    return mix(mix(mix(seed) + a) + b);
  }

  private static long mix(long x) {
    long z = (x + 1) * 0x9E3779B97F4A7C15L;
    z = (z ^ (z >>> 32)) * 0xD6E8FEB86659FD93L;
    return z ^ (z >>> 32);
  }
}
