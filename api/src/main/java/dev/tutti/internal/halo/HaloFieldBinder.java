package dev.tutti.internal.halo;

import static dev.tutti.internal.call.ArgumentChecks.invalidArgument;
import static dev.tutti.internal.call.ArgumentChecks.requireNonNull;
import static dev.tutti.internal.call.ArgumentChecks.requireUsable;

import dev.tutti.data.Datatype;
import dev.tutti.data.Op;
import dev.tutti.data.Span;
import dev.tutti.data.access.DataAccess;
import dev.tutti.internal.call.ArgumentChecks;
import dev.tutti.internal.call.BoundCall;
import dev.tutti.internal.call.CallCache;
import dev.tutti.internal.call.CompiledExchange;
import dev.tutti.internal.call.PatternCompiler;
import dev.tutti.memory.MemoryRegion;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Checks the fields of a halo's calls, and compiles once for each op and list of types. Field n is
 * bound to slot n, so other arrays of the same types reuse the compiled call. Thread-safe.
 */
final class HaloFieldBinder {
  private static final int CACHE_CAPACITY = 32;

  /** The cache key. Its methods are explicit because a record compares arrays by identity. */
  @SuppressWarnings("ArrayRecordComponent")
  private record FieldTypes(@Nullable Op op, Datatype[] types) {
    @Override
    public boolean equals(Object other) {
      return other instanceof FieldTypes that && op == that.op && Arrays.equals(types, that.types);
    }

    @Override
    public int hashCode() {
      return 31 * Arrays.hashCode(types) + Objects.hashCode(op);
    }
  }

  private final HaloTopology topology;
  private final HaloCallCompiler compiler;

  private final CallCache<FieldTypes, CompiledExchange> compiledCalls =
      new CallCache<>(CACHE_CAPACITY);

  HaloFieldBinder(HaloTopology topology, PatternCompiler patternCompiler) {
    this.topology = topology;
    compiler = new HaloCallCompiler(topology, patternCompiler);
  }

  /** Without an op, owners are copied to ghosts; with one, ghosts are combined into owners. */
  BoundCall bind(@Nullable Op op, Span... fields) {
    if (op == Op.AVERAGE) {
      throw ArgumentChecks.createAverageError();
    }
    MemoryRegion[] slots = new MemoryRegion[requireNonNull(fields, "fields").length];
    for (int n = 0; n < slots.length; n++) {
      slots[n] = checkField(fields[n], n);
      for (int earlier = 0; earlier < n; earlier++) {
        if (slots[earlier].overlaps(slots[n])) {
          throw invalidArgument("fields %d and %d overlap", earlier, n);
        }
      }
    }
    return getCompiledCall(op, fields).bindFields(slots);
  }

  private MemoryRegion checkField(@Nullable Span field, int n) {
    if (field == null) {
      throw invalidArgument("field %d is null", n);
    }
    if (field.count() != topology.itemCount()) {
      throw invalidArgument(
          "field %d is %s, but the halo has %d items; for several values per item, use a type's times(n)",
          n, field, topology.itemCount());
    }
    return DataAccess.getMemory(requireUsable(field, "a field", true));
  }

  private CompiledExchange getCompiledCall(@Nullable Op op, Span[] fields) {
    Datatype[] types = new Datatype[fields.length];
    for (int n = 0; n < types.length; n++) {
      types[n] = fields[n].type();
    }
    var key = new FieldTypes(op, types);
    CompiledExchange cached = compiledCalls.get(key);
    if (cached != null) {
      return cached;
    }
    return compiledCalls.put(
        key,
        op == null
            ? compiler.compileSynchronization(types)
            : compiler.compileAccumulation(op, types));
  }
}
