package dev.tutti.data;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.BitSet;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class LayoutTest {
  @Test
  void packedOffsetsExceedIntRange() {
    int[] counts = {Integer.MAX_VALUE, 0, Integer.MAX_VALUE, 2};
    Layout layout = Layout.of(counts);
    assertThat(layout.offset(3)).isEqualTo((1L << 32) - 2);
    assertThat(layout.total()).isEqualTo(1L << 32).isEqualTo(layout.extent());
  }

  @Test
  void balancedBlocksDifferByAtMostOneWithTheLargerFirst() {
    assertThat(Layout.ofBalanced(10, 4)).isEqualTo(Layout.of(new int[] {3, 3, 2, 2}));
    assertThat(Layout.ofBalanced(2, 3)).isEqualTo(Layout.of(new int[] {1, 1, 0}));
    assertThat(Layout.ofBalanced(0, 1)).isEqualTo(Layout.of(new int[] {0}));
    assertThat(Layout.ofBalanced(Long.MAX_VALUE, 2).count(0)).isEqualTo(1L << 62);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Layout.ofBalanced(-1, 2))
        .withMessageContaining("total is -1");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Layout.ofBalanced(1, 0))
        .withMessageContaining("rankCount is 0");
  }

  @Test
  void layoutCopiesArraysAndComparesByValue() {
    long[] counts = {2, 3};
    Layout layout = Layout.of(counts);
    counts[0] = 9;
    Layout same = Layout.of(new int[] {2, 3}, new int[] {0, 2});
    assertThat(layout).isEqualTo(same).hasSameHashCodeAs(same).isNotEqualTo(Layout.of(counts));
  }

  @Test
  void extentAndOverlapMatchBitSetReference() {
    var random = new SplittableRandom(5);
    for (int round = 0; round < 2000; round++) {
      int rankCount = random.nextInt(6);
      int[] counts = random.ints(rankCount, 0, 4).toArray();
      int[] offsets = random.ints(rankCount, 0, 12).toArray();
      var marked = new BitSet();
      for (int rank = 0; rank < rankCount; rank++) {
        marked.set(offsets[rank], offsets[rank] + counts[rank]);
      }
      Layout layout = Layout.of(counts, offsets);
      assertThat(layout.extent()).as("%s", layout).isEqualTo(marked.length());
      assertThat(layout.overlapping())
          .as("%s", layout)
          .isEqualTo(marked.cardinality() < layout.total());
    }
  }

  @Test
  void errorNamesInvalidEntry() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Layout.of(new int[] {1, -2, 3}))
        .withMessageContaining("counts[1] is -2");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Layout.of(new int[] {1}, new int[] {-1}))
        .withMessageContaining("displacements[0] is -1");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Layout.of(new int[2], new int[3]))
        .withMessageContaining("displacements has 3");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Layout.of(new long[] {Long.MAX_VALUE, 1, 1}))
        .withMessageContaining("counts[1]");
  }
}
