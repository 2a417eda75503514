package dev.tutti.memory;

import dev.tutti.memory.Overlaps.Overlap;
import dev.tutti.shaded.agrona.collections.IntArrayList;
import dev.tutti.shaded.agrona.collections.LongArrayList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.function.LongToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * The runs of irregular regions in one array, or in native memory. It finds overlaps by dividing
 * that memory into cells that no run cuts, and recording the region that writes each cell.
 */
final class RunTable {
  /** Up to this many cells of equal size per run, they take less time than sorting the runs. */
  private static final long MAX_CELLS_PER_RUN = 8;

  private static final int MAX_CELL_COUNT = 1 << 30;

  /** The start and the end of each run. */
  private final LongArrayList bounds = new LongArrayList();

  private final IntArrayList owners = new IntArrayList();
  private long minAddress = Long.MAX_VALUE;
  private long maxAddress;

  /** The OR of all bounds, whose lowest bit is the size of equal cells. */
  private long addressBits;

  private RunTable() {}

  /** Searches the {@code selected} regions, as {@link FootprintSweep} does. */
  static @Nullable Overlap findOverlap(
      MemoryRegion[] regions, BitSet selected, IntPredicate isWritten, boolean findsRepeats) {
    IdentityHashMap<@Nullable Object, RunTable> tablesByBase = new IdentityHashMap<>();
    List<RunTable> tables = new ArrayList<>();
    var run = new MemoryRun();
    for (int owner = selected.nextSetBit(0); owner >= 0; owner = selected.nextSetBit(owner + 1)) {
      MemoryRegion region = regions[owner];
      for (long offset = 0; offset < region.bytes(); offset += run.bytes) {
        run.find(region, offset, region.bytes() - offset);
        RunTable table = tablesByBase.get(run.base);
        if (table == null) {
          table = new RunTable();
          tablesByBase.put(run.base, table);
          tables.add(table);
        }
        table.addRun(owner, run.address, run.address + run.bytes);
      }
    }
    Overlap overlap = null;
    for (int index = 0; overlap == null && index < tables.size(); index++) {
      overlap = tables.get(index).searchCells(isWritten, findsRepeats);
    }
    return overlap;
  }

  private void addRun(int owner, long start, long end) {
    owners.addInt(owner);
    bounds.addLong(start);
    bounds.addLong(end);
    minAddress = Math.min(minAddress, start);
    maxAddress = Math.max(maxAddress, end);
    addressBits |= start | end;
  }

  private @Nullable Overlap searchCells(IntPredicate isWritten, boolean findsRepeats) {
    LongToIntFunction cellIndex = createCellIndex();
    // One plus the region that writes each cell. All writers are recorded before any reader.
    int[] writers = new int[cellIndex.applyAsInt(maxAddress)];
    for (boolean writes : new boolean[] {true, false}) {
      for (int run = 0; run < owners.size(); run++) {
        int owner = owners.getInt(run);
        if (isWritten.test(owner) != writes) {
          continue;
        }
        int endCell = cellIndex.applyAsInt(bounds.getLong(2 * run + 1));
        for (int cell = cellIndex.applyAsInt(bounds.getLong(2 * run)); cell < endCell; cell++) {
          int writer = writers[cell] - 1;
          if (writer >= 0 && (findsRepeats || writer != owner)) {
            return Overlap.of(writer, owner);
          }
          if (writes) {
            writers[cell] = owner + 1;
          }
        }
      }
    }
    return null;
  }

  /** Returns an increasing function from each bound to the cell that starts there. */
  private LongToIntFunction createCellIndex() {
    int shift = Long.numberOfTrailingZeros(addressBits);
    long maxCellCount = Math.min(MAX_CELLS_PER_RUN * owners.size(), MAX_CELL_COUNT);
    if ((maxAddress - minAddress) >> shift <= maxCellCount) {
      return address -> (int) ((address - minAddress) >> shift);
    }
    long[] sorted = bounds.toLongArray();
    Arrays.sort(sorted);
    // Of equal bounds, the search finds the same one each time.
    return address -> Arrays.binarySearch(sorted, address);
  }
}
