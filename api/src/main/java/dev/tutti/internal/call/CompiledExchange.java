package dev.tutti.internal.call;

import dev.tutti.engine.call.CompiledCall;
import dev.tutti.memory.MemoryRegion;

/** A compiled call of a halo or route, which any fields of the same types can reuse. */
public record CompiledExchange(CompiledCall compiledCall, MessageViews views) {
  public BoundCall bindFields(MemoryRegion... fields) {
    return new BoundCall(compiledCall, null, fields.length, views.bindSlots(fields));
  }
}
