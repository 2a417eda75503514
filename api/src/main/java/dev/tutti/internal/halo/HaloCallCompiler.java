package dev.tutti.internal.halo;

import dev.tutti.data.Datatype;
import dev.tutti.data.Op;
import dev.tutti.data.access.DataAccess;
import dev.tutti.dsl.Pattern;
import dev.tutti.dsl.Pattern.Link;
import dev.tutti.dsl.Pattern.Part;
import dev.tutti.dsl.Picks;
import dev.tutti.engine.call.CompiledCall;
import dev.tutti.hash.Hashes;
import dev.tutti.internal.call.CompiledExchange;
import dev.tutti.internal.call.PatternCompiler;
import dev.tutti.internal.call.WideAccumulator;
import dev.tutti.internal.halo.HaloTopology.PeerBoundary;
import dev.tutti.memory.IndexedItems;
import dev.tutti.memory.Reducer;
import dev.tutti.schedule.OperandAddress;
import dev.tutti.schedule.StagedScheduleBuilder;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Compiles a halo's calls. Field n is bound to slot n, and is reduced by reducer n. */
record HaloCallCompiler(HaloTopology topology, PatternCompiler patternCompiler) {
  /** A field as the algorithm sees it. */
  private record ExchangedField(Datatype type, List<PeerBoundary> boundaries) {}

  CompiledExchange compileSynchronization(Datatype[] types) {
    List<ExchangedField> fields = new ArrayList<>();
    for (Datatype type : types) {
      fields.add(new ExchangedField(type, topology.boundaries()));
    }
    return compileExchange(null, types, fields, true);
  }

  CompiledExchange compileAccumulation(Op op, Datatype[] types) {
    WidenedField widened = null;
    List<ExchangedField> fields = new ArrayList<>();
    List<Reducer> reducers = new ArrayList<>();
    for (Datatype type : types) {
      if (WideAccumulator.isRequired(op, type)) {
        widened = widened == null ? new WidenedField(topology) : widened;
        fields.add(new ExchangedField(WideAccumulator.widenType(type), widened.getBoundaries()));
      } else {
        fields.add(new ExchangedField(type, topology.boundaries()));
      }
      reducers.add(DataAccess.getReducer(op, fields.getLast().type));
    }
    // A widened field's items are in scratch memory, which has no views.
    CompiledExchange compiled = compileExchange(op, types, fields, widened == null);
    CompiledCall exchange = compiled.compiledCall();
    var builder = new StagedScheduleBuilder(exchange.schedule());
    for (int slot = 0; widened != null && slot < types.length; slot++) {
      if (WideAccumulator.isRequired(op, types[slot])) {
        widened.addConversions(builder, slot, types[slot], reducers);
      }
    }
    if (op.isLogical()) {
      addNormalization(builder, types, reducers);
    }
    return new CompiledExchange(
        new CompiledCall(exchange.signature(), builder.build(), reducers.toArray(Reducer[]::new)),
        compiled.views());
  }

  /** An owned item without ghosts is a single operand; x OR x turns it into 1 or 0. */
  private void addNormalization(
      StagedScheduleBuilder builder, Datatype[] types, List<Reducer> reducers) {
    int[] ownedIndices = topology.ownedItems().get().stream().toArray();
    var epilogue = builder.getEpilogue();
    for (int slot = 0; slot < types.length; slot++) {
      var items = new IndexedItems(ownedIndices, types[slot].byteSize());
      var field = new OperandAddress(slot, 0);
      OperandAddress buffer = builder.allocateScratch(ownedIndices.length * items.itemBytes());
      reducers.add(DataAccess.getReducer(Op.LOGICAL_OR, types[slot]));
      epilogue.addPack(buffer, field, items.coalesceRuns());
      epilogue.addSelfReduction(
          buffer, ownedIndices.length * items.itemBytes(), reducers.size() - 1);
      epilogue.addUnpack(field, buffer, items.coalesceRuns());
    }
  }

  private CompiledExchange compileExchange(
      @Nullable Op op, Datatype[] types, List<ExchangedField> fields, boolean mayFuse) {
    List<Link> links = new ArrayList<>();
    for (int peerIndex = 0; peerIndex < topology.boundaries().size(); peerIndex++) {
      List<Part> shared = new ArrayList<>();
      List<Part> ghosts = new ArrayList<>();
      for (int slot = 0; slot < types.length; slot++) {
        ExchangedField field = fields.get(slot);
        addPart(shared, slot, field.type, field.boundaries.get(peerIndex).shared());
        addPart(ghosts, slot, field.type, field.boundaries.get(peerIndex).ghosts());
      }
      var link = new Link(topology.boundaries().get(peerIndex).peer(), shared, ghosts);
      links.add(op == null ? link : link.reversed());
    }
    long hash = op == null ? 0 : DataAccess.getOpFingerprint(op);
    for (Datatype type : types) {
      hash = Hashes.mix(hash, DataAccess.getTypeFingerprint(type));
    }
    return patternCompiler.compileExchange(
        new Pattern(links, op != null), types.length, mayFuse, hash, () -> describeCall(op, types));
  }

  private static void addPart(List<Part> message, int slot, Datatype type, Picks indices) {
    if (indices.count() > 0) {
      message.add(new Part(slot, type.byteSize(), indices));
    }
  }

  private static String describeCall(@Nullable Op op, Datatype[] types) {
    var text = new StringJoiner(", ", op == null ? "synchronize(" : "accumulate(" + op + ", ", ")");
    for (Datatype type : types) {
      text.add(type.toString());
    }
    return text.toString();
  }
}
