package dev.tutti.internal.route;

import dev.tutti.data.Span;
import dev.tutti.data.access.DataAccess;
import dev.tutti.dsl.Pattern;
import dev.tutti.dsl.Pattern.Link;
import dev.tutti.dsl.Pattern.Part;
import dev.tutti.dsl.Picks;
import dev.tutti.engine.call.CompiledCall;
import dev.tutti.internal.call.BoundCall;
import dev.tutti.internal.call.CompositeOperation;
import dev.tutti.internal.call.PatternCompiler;
import dev.tutti.memory.MemoryRegion;
import dev.tutti.schedule.Step;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * A sparse exchange of messages whose sizes only their senders know. Slot n is sent to peer n, and
 * slot {@code peers.size() + n} is received from it. Reusable and thread-safe.
 */
public final class VariableSizeExchange {
  /** A peer, and whether this rank sends to it and receives from it. */
  public record ExchangePeer(int rank, boolean sends, boolean receives) {}

  private final PatternCompiler patternCompiler;
  private final List<ExchangePeer> peers;

  /** Supports messages of any sizes. Immutable, so threads may race to create it. */
  private @Nullable CompiledCall sizeIndependentCall;

  /** {@code peers} must be in ascending order of rank. */
  public VariableSizeExchange(PatternCompiler patternCompiler, List<ExchangePeer> peers) {
    this.patternCompiler = patternCompiler;
    this.peers = peers;
  }

  /**
   * Runs the exchange as one phase of {@code composite}, allocating each message's buffer on
   * arrival. If the algorithm needs the sizes, an earlier phase exchanges them.
   *
   * @param outgoing returns the message for peer n; called only if this rank sends to it
   * @param allocator allocates exactly the given number of bytes, possibly under the engine's lock
   * @param then gets the message from each peer n, which is empty if this rank receives none
   */
  public void run(
      CompositeOperation<?> composite,
      IntFunction<MemoryRegion> outgoing,
      LongFunction<MemoryRegion> allocator,
      Consumer<IntFunction<MemoryRegion>> then) {
    int count = peers.size();
    MemoryRegion[] slots = new MemoryRegion[2 * count];
    for (int n = 0; n < count; n++) {
      slots[n] = peers.get(n).sends ? outgoing.apply(n) : MemoryRegion.NONE;
      slots[count + n] = peers.get(n).receives ? MemoryRegion.UNKNOWN_SIZE : MemoryRegion.NONE;
    }
    Runnable onReceived = () -> then.accept(n -> slots[count + n]);
    if (!patternCompiler.ignoresSizes()) {
      exchangeSizesFirst(composite, slots, allocator, onReceived);
      return;
    }
    for (int n = 0; n < count; n++) {
      if (peers.get(n).rank == patternCompiler.getRank()) {
        slots[count + n] = allocator.apply(slots[n].bytes());
      }
    }
    CompiledCall compiledCall = sizeIndependentCall;
    if (compiledCall == null) {
      sizeIndependentCall =
          compiledCall = compileExchange("contents", slot -> Part.whole(slot, Step.WHOLE_SLOT));
    }
    composite.run(new BoundCall(compiledCall, null, slots), allocator, onReceived);
  }

  /** Binds the exchange to {@code slots} whose receive buffers already have the message sizes. */
  BoundCall bindKnownSizes(MemoryRegion[] slots, String description) {
    return new BoundCall(
        compileExchange(description, slot -> Part.whole(slot, slots[slot].bytes())), null, slots);
  }

  private void exchangeSizesFirst(
      CompositeOperation<?> composite,
      MemoryRegion[] slots,
      LongFunction<MemoryRegion> allocator,
      Runnable then) {
    int count = peers.size();
    long[] sendSizes = Arrays.stream(slots, 0, count).mapToLong(MemoryRegion::bytes).toArray();
    long[] receiveSizes = new long[count];
    CompiledCall sizes =
        compileExchange(
            "sizes", slot -> new Part(slot / count, Long.BYTES, Picks.run(slot % count, 1)));
    composite.run(
        new BoundCall(
            sizes,
            null,
            DataAccess.getMemory(Span.of(sendSizes)),
            DataAccess.getMemory(Span.of(receiveSizes))),
        () -> {
          for (int n = 0; n < count; n++) {
            slots[count + n] = allocator.apply(receiveSizes[n]);
          }
          composite.run(bindKnownSizes(slots, "contents"), then);
        });
  }

  private CompiledCall compileExchange(String description, IntFunction<Part> partOfSlot) {
    List<Link> links = new ArrayList<>(peers.size());
    for (ExchangePeer peer : peers) {
      int n = links.size();
      links.add(
          new Link(
              peer.rank,
              peer.sends ? List.of(partOfSlot.apply(n)) : List.of(),
              peer.receives ? List.of(partOfSlot.apply(peers.size() + n)) : List.of()));
    }
    return patternCompiler.compilePattern(
        new Pattern(links, false), description.hashCode(), () -> description);
  }
}
