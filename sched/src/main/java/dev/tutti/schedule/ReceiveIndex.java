package dev.tutti.schedule;

import dev.tutti.shaded.agrona.BitUtil;
import org.jspecify.annotations.Nullable;

/** Finds a message's receive step. Probed for every frame, so the hash is one multiplication. */
final class ReceiveIndex {
  private final @Nullable Instruction[] table;

  ReceiveIndex(Instruction[] steps) {
    int receiveCount = 0;
    for (Instruction step : steps) {
      receiveCount += step.kind().isReceive() ? 1 : 0;
    }
    table = new Instruction[BitUtil.findNextPositivePowerOfTwo(2 * receiveCount + 1)];
    for (Instruction step : steps) {
      if (step.kind().isReceive()) {
        table[findSlot(step.peer(), step.ordinal())] = step;
      }
    }
  }

  @Nullable Instruction find(int peer, int ordinal) {
    return table[findSlot(peer, ordinal)];
  }

  /** Returns the table index of the message's step, or of the empty entry that ends the probe. */
  private int findSlot(int peer, int ordinal) {
    int slot = (int) (((((long) ordinal << 16) ^ peer) * 0x9E3779B97F4A7C15L) >>> 40);
    for (; ; slot++) {
      Instruction step = table[slot & (table.length - 1)];
      if (step == null || (step.peer() == peer && step.ordinal() == ordinal)) {
        return slot & (table.length - 1);
      }
    }
  }
}
