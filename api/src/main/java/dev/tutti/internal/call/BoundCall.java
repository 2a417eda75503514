package dev.tutti.internal.call;

import dev.tutti.dsl.Call;
import dev.tutti.dsl.layout.SlotLayout;
import dev.tutti.engine.call.CompiledCall;
import dev.tutti.memory.MemoryRegion;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A compiled call, and the checked memory for its schedule's slots.
 *
 * @param descriptor null unless the call is a dense collective
 * @param fieldCount the slots from this index are {@link MessageViews}
 */
@SuppressWarnings("ArrayRecordComponent") // Passed to the engine without a copy.
public record BoundCall(
    CompiledCall compiledCall, @Nullable Call descriptor, int fieldCount, MemoryRegion[] slots) {
  public BoundCall(CompiledCall compiledCall, @Nullable Call descriptor, MemoryRegion... slots) {
    this(compiledCall, descriptor, Integer.MAX_VALUE, slots);
  }

  Call requireDescriptor() {
    return Objects.requireNonNull(descriptor);
  }

  /** Names a slot of a dense collective or of a halo exchange. */
  public String getSlotName(int slot) {
    return descriptor == null
        ? (slot < fieldCount ? "field" + slot : "items" + (slot - fieldCount))
        : SlotLayout.getSlotName(slot, descriptor.collective().slotPerBlock(), slots.length / 2);
  }
}
