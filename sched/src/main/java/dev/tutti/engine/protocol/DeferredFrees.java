package dev.tutti.engine.protocol;

import dev.tutti.engine.state.Operation;
import dev.tutti.memory.MemoryRegion;
import java.util.Collection;
import java.util.TreeMap;

/**
 * Blocks whose arena has closed, each kept until no pending operation has a slot in it. They are
 * found by scanning the operations, since reference counts would cost every call.
 */
final class DeferredFrees {
  /** Allocating a block costs at least as much as scanning this many operations. */
  private static final long SCAN_BUDGET_PER_BLOCK = 16;

  /** Zeroing this many bytes costs at least as much as scanning one operation. */
  private static final long BYTES_PER_SCANNED_OPERATION = 1024;

  private final Collection<Operation> pending;
  private final TreeMap<Long, ClosedBlock> blocksByAddress = new TreeMap<>();
  private long scanBudget;

  private static final class ClosedBlock {
    final long endAddress;
    final Runnable freeAction;
    boolean referenced;

    ClosedBlock(long endAddress, Runnable freeAction) {
      this.endAddress = endAddress;
      this.freeAction = freeAction;
    }
  }

  DeferredFrees(Collection<Operation> pending) {
    this.pending = pending;
  }

  /** Scans at once, unless that would cost more than the blocks added since the last scan did. */
  void add(long address, long byteCount, Runnable freeAction) {
    blocksByAddress.put(address, new ClosedBlock(address + byteCount, freeAction));
    scanBudget += SCAN_BUDGET_PER_BLOCK + byteCount / BYTES_PER_SCANNED_OPERATION;
    if (scanBudget >= pending.size() + blocksByAddress.size()) {
      freeUnreferenced();
    }
  }

  void freeUnreferenced() {
    if (blocksByAddress.isEmpty()) {
      return;
    }
    scanBudget = 0;
    for (Operation operation : pending) {
      // An unmatched receive checks its arena when a message matches it.
      if (!operation.isUnmatchedReceive()) {
        for (MemoryRegion slot : operation.slots) {
          if (slot.isContiguous()) {
            markReferenced(slot);
          } else {
            slot.forEachSegmentRegion(this::markReferenced);
          }
        }
      }
    }
    for (var blocks = blocksByAddress.values().iterator(); blocks.hasNext(); ) {
      ClosedBlock block = blocks.next();
      if (block.referenced) {
        block.referenced = false;
      } else {
        blocks.remove();
        block.freeAction.run();
      }
    }
  }

  /** A concatenation merges adjacent blocks, so a region may cover several. */
  private void markReferenced(MemoryRegion region) {
    long lastAddress = region.address() + Math.max(0, region.bytes() - 1);
    for (var entry = region.base() == null ? blocksByAddress.floorEntry(lastAddress) : null;
        entry != null && region.address() < entry.getValue().endAddress;
        entry = blocksByAddress.lowerEntry(entry.getKey())) {
      entry.getValue().referenced = true;
    }
  }
}
