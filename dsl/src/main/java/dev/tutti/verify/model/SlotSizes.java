package dev.tutti.verify.model;

import dev.tutti.schedule.Step;

/** The size of the memory bound to each slot, which resolves {@link Step#WHOLE_SLOT}. */
@FunctionalInterface
public interface SlotSizes {
  long bytes(int rank, int slot);
}
