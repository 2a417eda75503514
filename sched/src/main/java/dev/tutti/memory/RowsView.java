package dev.tutti.memory;

import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Whole arrays of one primitive type, end to end. Unlike a concatenation, it has no object per
 * part.
 */
final class RowsView extends PartitionedView {
  private final Object[] rows;

  /** The address of a row's first element. */
  private final long rowAddress;

  private volatile @Nullable IdentitySet cachedRowSet;

  RowsView(Object[] rows, long[] offsets) {
    super(offsets, 1, rows.length, false);
    this.rows = rows;
    rowAddress = StorageType.of(rows[0]).baseOffset();
  }

  @Override
  void transfer(boolean packs, long offset, @Nullable Object packedBase, long packed, long length) {
    long end = offset + length;
    long origin = packed - offset;
    int firstRow = findPart(offset);
    int lastRow = findPart(end - 1);
    transferPart(packs, firstRow, offset, end, packedBase, origin);
    // A loop for each direction, over whole rows only, takes half the time of a general one.
    if (packs) {
      packRows(firstRow + 1, lastRow, packedBase, origin);
    } else {
      unpackRows(firstRow + 1, lastRow, packedBase, origin);
    }
    if (lastRow > firstRow) {
      transferPart(packs, lastRow, offsets[lastRow], end, packedBase, origin);
    }
  }

  /** {@code origin} is the address that offset 0 would have in the packed memory. */
  private void transferPart(
      boolean packs, int row, long offset, long end, @Nullable Object packedBase, long origin) {
    long address = rowAddress + offset - offsets[row];
    PackKernels.transferRun(
        packs, rows[row], address, packedBase, origin + offset, countBytes(row, offset, end));
  }

  private void packRows(int first, int end, @Nullable Object packedBase, long origin) {
    Object[] sources = rows;
    long[] starts = offsets;
    for (int row = first; row < end; row++) {
      PackKernels.copyRun(
          packedBase,
          origin + starts[row],
          sources[row],
          rowAddress,
          starts[row + 1] - starts[row]);
    }
  }

  private void unpackRows(int first, int end, @Nullable Object packedBase, long origin) {
    Object[] targets = rows;
    long[] starts = offsets;
    for (int row = first; row < end; row++) {
      PackKernels.copyRun(
          targets[row],
          rowAddress,
          packedBase,
          origin + starts[row],
          starts[row + 1] - starts[row]);
    }
  }

  @Override
  void findRun(long offset, long maxBytes, MemoryRun run) {
    int row = findPart(offset);
    long runBytes = countBytes(row, offset, offset + maxBytes);
    run.set(rows[row], rowAddress + offset - offsets[row], runBytes, null);
  }

  @Override
  void forEachFootprint(long offset, long length, boolean exact, FootprintConsumer consumer) {
    long end = offset + length;
    for (int row = findPart(offset); offset < end; offset = offsets[++row]) {
      var shape = StridedShape.ofRun(countBytes(row, offset, end));
      consumer.accept(rows[row], rowAddress + offset - offsets[row], shape, exact);
    }
  }

  @Override
  @Nullable MemoryRegion findSegmentRegion(
      long offset, long length, Predicate<MemoryRegion> condition) {
    return null;
  }

  @Override
  boolean computeHasRepeats() {
    return getRowSet().hasDuplicates();
  }

  @Override
  boolean mayShareArray(MemoryRegion other) {
    IdentitySet rowSet = getRowSet();
    boolean[] found = {false};
    other.forEachFootprint(
        0, other.bytes(), true, (base, _, _, _) -> found[0] |= rowSet.contains(base));
    return found[0];
  }

  @Override
  String explainRepeat(long firstOffset, long secondOffset, long elementBytes) {
    return " (rows has one array twice)";
  }

  private IdentitySet getRowSet() {
    IdentitySet rowSet = cachedRowSet;
    if (rowSet == null) {
      cachedRowSet = rowSet = new IdentitySet(rows);
    }
    return rowSet;
  }
}
