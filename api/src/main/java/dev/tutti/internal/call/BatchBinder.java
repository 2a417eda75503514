package dev.tutti.internal.call;

import dev.tutti.Batch;
import dev.tutti.dsl.Call;
import dev.tutti.engine.call.CompiledCall;
import dev.tutti.memory.MemoryRegion;
import dev.tutti.memory.Overlaps;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Records a batch, checks that its calls are independent, and has them compiled. Thread-safe. */
public final class BatchBinder {
  private static final int RECENT_BATCH_COUNT = 32;
  private static final RecordedCall[] NO_CALLS = {};

  private record SpanUse(int callIndex, MemoryRegion memory, boolean isOutput) {}

  private final ArgumentBinder binder;
  private final int rank;
  private final Function<List<BoundCall>, CompiledCall> compiler;

  /**
   * The latest batch of each lambda, indexed by a hash of its class. Weak, since a batch refers to
   * the program's memory. A data race only causes a miss.
   */
  @SuppressWarnings({"unchecked", "rawtypes"}) // Java cannot create an array of a generic type.
  private final @Nullable WeakReference<BoundBatch>[] recentBatches =
      new WeakReference[RECENT_BATCH_COUNT];

  BatchBinder(ArgumentBinder binder, int rank, Function<List<BoundCall>, CompiledCall> compiler) {
    this.binder = binder;
    this.rank = rank;
    this.compiler = compiler;
  }

  public BoundBatch bindBatch(Consumer<Batch> body) {
    int index =
        ArgumentChecks.requireNonNull(body, "calls").getClass().hashCode() % RECENT_BATCH_COUNT;
    WeakReference<BoundBatch> reference = recentBatches[index];
    BoundBatch recent = reference == null ? null : reference.get();
    RecordedCall[] calls =
        new BatchRecorder(binder, recent == null ? NO_CALLS : recent.calls).recordCalls(body);
    if (recent != null && calls == recent.calls) {
      return recent;
    }
    var batch = new BoundBatch(calls, mergeCalls(calls));
    recentBatches[index] = new WeakReference<>(batch);
    return batch;
  }

  private BoundCall mergeCalls(RecordedCall[] recordedCalls) {
    List<BoundCall> calls = new ArrayList<>(recordedCalls.length);
    List<MemoryRegion> slots = new ArrayList<>(2 * recordedCalls.length);
    for (RecordedCall call : recordedCalls) {
      calls.add(call.boundCall());
      Collections.addAll(slots, call.boundCall().slots());
    }
    requireIndependent(calls);
    return new BoundCall(compiler.apply(calls), null, slots.toArray(MemoryRegion[]::new));
  }

  private void requireIndependent(List<BoundCall> calls) {
    List<SpanUse> uses = new ArrayList<>(2 * calls.size());
    for (int callIndex = 0; callIndex < calls.size(); callIndex++) {
      addUses(uses, callIndex, calls.get(callIndex));
    }
    var regions = new MemoryRegion[uses.size()];
    Arrays.setAll(regions, index -> uses.get(index).memory);
    Overlaps.Overlap overlap = Overlaps.find(regions, index -> uses.get(index).isOutput);
    if (overlap != null) {
      throw ArgumentChecks.invalidArgument(
          "%s, overlaps %s; the calls of a batch run in no particular order, so start them in two"
              + " batches or give them separate memory",
          describeUse(uses.get(Math.min(overlap.first(), overlap.second())), calls),
          describeUse(uses.get(Math.max(overlap.first(), overlap.second())), calls));
    }
  }

  /** Adds a call's memory so that none of its outputs overlaps another of its own entries. */
  private void addUses(List<SpanUse> uses, int callIndex, BoundCall boundCall) {
    Call call = boundCall.requireDescriptor();
    MemoryRegion[] slots = boundCall.slots();
    boolean atRoot = rank == call.root();
    boolean hasOutput =
        switch (call.collective()) {
          case BCAST -> !atRoot;
          case REDUCE, GATHER, GATHERV -> atRoot;
          case SCATTER, SCATTERV -> !call.inPlace();
          default -> true;
        };
    int firstOutput = slots.length / 2;
    int firstSlot = 0;
    int endSlot = slots.length;
    if (call.inPlace() || (slots.length == 2 && slots[0] == slots[1])) {
      // The larger of the two spans contains the other.
      boolean isInputLarger =
          !call.collective().slotPerBlock() && slots[0].bytes() > slots[1].bytes();
      firstSlot = isInputLarger ? 0 : firstOutput;
      endSlot = firstSlot + firstOutput;
      firstOutput = firstSlot;
    }
    for (int slot = firstSlot; slot < endSlot; slot++) {
      uses.add(new SpanUse(callIndex, slots[slot], hasOutput && slot >= firstOutput));
    }
  }

  private static String describeUse(SpanUse use, List<BoundCall> calls) {
    return "the %s of call %d of the batch, %s"
        .formatted(
            use.isOutput ? "output" : "input",
            use.callIndex + 1,
            calls.get(use.callIndex).compiledCall().signature);
  }
}
