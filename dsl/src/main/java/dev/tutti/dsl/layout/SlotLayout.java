package dev.tutti.dsl.layout;

import dev.tutti.compile.Extent;
import dev.tutti.data.Layout;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The location of one rank's data in a dense collective: the convention shared by the code that
 * binds memory and the code that records or verifies a schedule.
 *
 * <ul>
 *   <li>The input is slot {@link #INPUT} and the output slot {@link #OUTPUT}. A bcast has only the
 *       latter.
 *   <li>In place, a schedule uses only the slot of the larger span, so that aliasing is visible:
 *       the input in a scatter or reduce-scatter, otherwise the output.
 *   <li>In an alltoallv or alltoallw on P ranks, slot r is the block to rank r, and slot P + r the
 *       block from it. In place, slot P + r is both.
 * </ul>
 *
 * @param count the element count of a block that no layout describes
 * @param inPlace whether the input and the output share a slot
 */
public record SlotLayout(
    int rank,
    int size,
    long count,
    long elementBytes,
    BlockSet input,
    BlockSet output,
    boolean slotPerBlock,
    boolean inPlace) {
  public static final int INPUT = 0;
  public static final int OUTPUT = 1;

  /**
   * The blocks of the input or of the output.
   *
   * @param present whether this rank has them
   * @param split whether there is one block per rank, rather than a single one
   */
  public record BlockSet(boolean present, boolean split, @Nullable Layout layout) {}

  /** Returns the name of each slot, for findings and drawings. */
  public List<String> getSlotNames() {
    return IntStream.range(0, getSlotCount())
        .mapToObj(slot -> getSlotName(slot, slotPerBlock, size))
        .toList();
  }

  /** Such as "in", or with a slot for each block "out3". */
  public static String getSlotName(int slot, boolean slotPerBlock, int rankCount) {
    if (slotPerBlock) {
      return (slot < rankCount ? "in" : "out") + slot % rankCount;
    }
    return slot == INPUT ? "in" : "out";
  }

  /** Names a slot of the call at {@code callIndex} of a batch, such as "call2.in". */
  public static String getBatchSlotName(int callIndex, String slotName) {
    return "call" + (callIndex + 1) + "." + slotName;
  }

  /** Returns the number of slots that an operation binds. */
  public int getSlotCount() {
    return slotPerBlock ? 2 * size : 2;
  }

  public int getInputBlockCount() {
    return countBlocks(input);
  }

  public int getOutputBlockCount() {
    return countBlocks(output);
  }

  private int countBlocks(BlockSet blocks) {
    return !blocks.present ? 0 : blocks.split ? size : 1;
  }

  /** Returns the location of an input block when the operation starts. */
  public Extent getInputExtent(int block) {
    if (inPlace && !isInputLarger()) {
      return getOutputExtent(output.split && !input.split ? rank : block);
    }
    if (slotPerBlock) {
      return new Extent(block, 0, getBlockExtent(INPUT, input.layout, block).bytes());
    }
    return input.split
        ? getBlockExtent(INPUT, input.layout, block)
        : getSingleExtent(INPUT, output.layout);
  }

  /** Returns the location of an output block when the operation ends. */
  public Extent getOutputExtent(int block) {
    if (inPlace && isInputLarger()) {
      return getInputExtent(rank);
    }
    if (slotPerBlock) {
      return new Extent(size + block, 0, getBlockExtent(OUTPUT, output.layout, block).bytes());
    }
    return output.split
        ? getBlockExtent(OUTPUT, output.layout, block)
        : getSingleExtent(OUTPUT, input.layout);
  }

  /** Returns the end offset of the blocks in {@code slot}, or 0 if a schedule must not use it. */
  public long getSlotBytes(int slot) {
    boolean isInput = slotPerBlock ? slot < size : slot == INPUT;
    BlockSet blocks = isInput ? input : output;
    int last = slotPerBlock ? slot % size : Math.max(countBlocks(blocks), inPlace ? 1 : 0) - 1;
    boolean unordered = !slotPerBlock && blocks.layout != null;
    long endOffset = 0;
    for (int block = unordered ? 0 : Math.max(last, 0); block <= last; block++) {
      Extent extent = isInput ? getInputExtent(block) : getOutputExtent(block);
      if (extent.slot() == slot && !extent.isEmpty()) {
        endOffset = Math.max(endOffset, extent.end());
      }
    }
    return endOffset;
  }

  private boolean isInputLarger() {
    return input.split && !output.split;
  }

  private Extent getBlockExtent(int slot, @Nullable Layout layout, int block) {
    return layout == null
        ? createExtent(slot, Math.multiplyExact(count, block), count)
        : createExtent(slot, layout.offset(block), layout.count(block));
  }

  /**
   * Returns the only block of the smaller span, sized by the larger span's layout if it has one.
   */
  private Extent getSingleExtent(int slot, @Nullable Layout larger) {
    return createExtent(slot, 0, larger == null ? count : larger.count(rank));
  }

  private Extent createExtent(int slot, long first, long elementCount) {
    return new Extent(
        slot,
        Math.multiplyExact(first, elementBytes),
        Math.multiplyExact(elementCount, elementBytes));
  }
}
