package dev.tutti.internal.call;

import dev.tutti.compile.BatchCompiler;
import dev.tutti.compile.BatchMember;
import dev.tutti.compile.MessageRounds;
import dev.tutti.data.Layout;
import dev.tutti.dsl.Algorithm;
import dev.tutti.dsl.Call;
import dev.tutti.dsl.Placement;
import dev.tutti.dsl.batch.MemberPlanner;
import dev.tutti.dsl.batch.ReferenceCalls;
import dev.tutti.engine.call.CompiledCall;
import dev.tutti.memory.Reducer;
import dev.tutti.schedule.Schedule;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;

/** Merges the compiled calls of a batch into one, and caches the result. Thread-safe. */
final class BatchCallCompiler {
  private static final long MAX_CACHED_STEP_COUNT = 1 << 17;

  /** The weight of a batch in addition to its steps, which limits the cache to 256 batches. */
  private static final long OVERHEAD_STEP_COUNT = 512;

  private static final int MAX_CACHED_ROUNDS = 256;

  private final int rank;
  private final Placement placement;

  private final CallCache<List<Object>, CompiledCall> batches =
      new CallCache<>(
          1,
          MAX_CACHED_STEP_COUNT,
          batch -> batch.schedule.size() + batch.reducers.length + OVERHEAD_STEP_COUNT);

  /** Keyed by reference call and algorithm. */
  private final CallCache<List<Object>, MessageRounds> roundsByCall =
      new CallCache<>(1, MAX_CACHED_ROUNDS, _ -> 1);

  BatchCallCompiler(int rank, Placement placement) {
    this.rank = rank;
    this.placement = placement;
  }

  /** The result's slots are those of {@code calls}, in order. */
  CompiledCall compileBatch(List<BoundCall> calls, Function<Call, Algorithm> selector) {
    List<Object> key = new ArrayList<>(calls.size());
    for (BoundCall call : calls) {
      CompiledCall compiled = call.compiledCall();
      key.add(compiled.signature);
      if (call.requireDescriptor().collective().slotPerBlock()) {
        key.add(completeDescriptor(call));
        key.add(compiled.peerTags);
      }
    }
    CompiledCall cached = batches.get(key);
    return cached != null ? cached : batches.put(key, mergeCalls(calls, selector));
  }

  private CompiledCall mergeCalls(List<BoundCall> calls, Function<Call, Algorithm> selector) {
    List<BatchMember> members = new ArrayList<>(calls.size());
    List<Reducer> reducers = new ArrayList<>();
    var signature = new BatchSignature(rank, placement.size());
    int slotCount = 0;
    for (BoundCall boundCall : calls) {
      Call call = completeDescriptor(boundCall);
      CompiledCall compiled = boundCall.compiledCall();
      Algorithm algorithm = selector.apply(boundCall.requireDescriptor());
      var planner =
          new MemberPlanner(
              algorithm,
              placement,
              (form, formRank) -> compileForm(algorithm, form, formRank, compiled).schedule);
      MessageRounds rounds = getRounds(planner, call);
      MemberPlanner.FittedSchedule fitted =
          planner.fitSchedule(call, rank, compiled.schedule, rounds);
      var member =
          new BatchMember(
              fitted.schedule(),
              rounds,
              MemberPlanner.getLongCallBytes(call),
              slotCount,
              reducers.size(),
              compiled.signature);
      members.add(member);
      signature.addCall(call.collective(), compiled, member);
      Collections.addAll(
          reducers,
          fitted.compiledForm().equals(call)
              ? compiled.reducers
              : compileForm(algorithm, fitted.compiledForm(), rank, compiled).reducers);
      slotCount += boundCall.slots().length;
    }
    Schedule schedule = BatchCompiler.compile(members, MemberPlanner.getMaxPartBytes(placement));
    return new CompiledCall(
        signature.toCallSignature(), schedule, reducers.toArray(Reducer[]::new), signature);
  }

  private MessageRounds getRounds(MemberPlanner planner, Call call) {
    Call reference = ReferenceCalls.deriveReferenceCall(call, rank, placement.size());
    List<Object> key = List.of(reference, planner.algorithm());
    MessageRounds cached = roundsByCall.get(key);
    return cached != null
        ? cached
        : roundsByCall.put(
            key,
            planner
                .analyzeRounds(call)
                .map(all -> all.get(rank))
                .orElseGet(MessageRounds::createEmpty));
  }

  private CompiledCall compileForm(
      Algorithm algorithm, Call form, int formRank, CompiledCall original) {
    return new DenseCallCompiler(algorithm, formRank, placement)
        .compileCall(form, original.signature);
  }

  /** Alone, an alltoallv or alltoallw needs no layouts; but joining depends on its sizes. */
  private Call completeDescriptor(BoundCall boundCall) {
    Call call = boundCall.requireDescriptor();
    if (!call.collective().slotPerBlock()) {
      return call;
    }
    Layout to = measureBlocks(boundCall, placement.size());
    return call.withLayouts(call.inPlace() ? to : measureBlocks(boundCall, 0), to);
  }

  private Layout measureBlocks(BoundCall boundCall, int firstSlot) {
    long elementBytes = boundCall.requireDescriptor().elementBytes();
    long[] counts = new long[placement.size()];
    Arrays.setAll(counts, peer -> boundCall.slots()[firstSlot + peer].bytes() / elementBytes);
    return Layout.of(counts);
  }
}
