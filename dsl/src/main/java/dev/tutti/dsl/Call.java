package dev.tutti.dsl;

import dev.tutti.data.Datatype;
import dev.tutti.data.Layout;
import dev.tutti.data.Op;
import dev.tutti.dsl.layout.SlotLayout;
import dev.tutti.dsl.layout.SlotLayout.BlockSet;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The descriptor of a call on one rank: every argument that its schedule depends on, and none of
 * its memory.
 *
 * @param count the element count of the vector in a bcast, reduce, allreduce or scan, otherwise of
 *     one block; with a layout, of this rank's own block
 * @param root 0 if the collective has no root
 * @param inPlace whether this rank's input is stored in its output, or its output in its input
 * @param from the layout of the input blocks, if they differ in size and this rank knows them
 * @param to the layout of the output blocks, under the same conditions
 */
public record Call(
    Collective collective,
    Datatype type,
    long count,
    @Nullable Op op,
    int root,
    boolean inPlace,
    @Nullable Layout from,
    @Nullable Layout to) {
  public static Call barrier() {
    return of(Collective.BARRIER, Datatype.INT8, 0);
  }

  /** A call with no op or layout, rooted at 0 and not in place; the other methods add those. */
  public static Call of(Collective collective, Datatype type, long count) {
    return new Call(collective, type, count, null, 0, false, null, null);
  }

  /** A reduction, rooted at 0 and not in place. */
  public static Call of(Collective collective, Datatype type, long count, Op op) {
    return new Call(collective, type, count, op, 0, false, null, null);
  }

  public Call withCount(long newCount) {
    return new Call(collective, type, newCount, op, root, inPlace, from, to);
  }

  public Call withRoot(int newRoot) {
    return new Call(collective, type, count, op, newRoot, inPlace, from, to);
  }

  public Call withInPlace(boolean nowInPlace) {
    return new Call(collective, type, count, op, root, nowInPlace, from, to);
  }

  /** Sets the layouts. In an alltoallw their unit is the byte, regardless of the type. */
  public Call withLayouts(@Nullable Layout newFrom, @Nullable Layout newTo) {
    return new Call(collective, type, count, op, root, inPlace, newFrom, newTo);
  }

  /** Returns the size in bytes of the unit of {@link #count} and of the layouts. */
  public long elementBytes() {
    return collective == Collective.ALLTOALLW ? 1 : type.byteSize();
  }

  /** Returns where the data of this call are stored on {@code rank}, one of {@code size} ranks. */
  SlotLayout slotLayout(int rank, int size) {
    boolean hasInput =
        switch (collective) {
          case BARRIER, HALO, ROUTE -> false;
          case BCAST, SCATTER, SCATTERV -> rank == root;
          default -> true;
        };
    boolean hasOutput =
        switch (collective) {
          case BARRIER, HALO, ROUTE -> false;
          case REDUCE, GATHER, GATHERV -> rank == root;
          case EXSCAN -> rank > 0;
          default -> true;
        };
    // A bcast has a single buffer. Rank 0 of an exscan passes an output but gets no result.
    boolean sharesSlot =
        collective == Collective.BCAST
            || (inPlace && hasInput && (hasOutput || collective == Collective.EXSCAN));
    return new SlotLayout(
        rank,
        size,
        count,
        elementBytes(),
        new BlockSet(hasInput, collective.splitsInput(), from),
        new BlockSet(hasOutput, collective.splitsOutput(), to),
        collective.slotPerBlock(),
        sharesSlot);
  }

  // Explicit, because a record's generated equals is linked on first use and delays the first call.
  @Override
  public boolean equals(Object other) {
    return other instanceof Call that
        && collective == that.collective
        && count == that.count
        && root == that.root
        && inPlace == that.inPlace
        && Objects.equals(type, that.type)
        && Objects.equals(op, that.op)
        && Objects.equals(from, that.from)
        && Objects.equals(to, that.to);
  }

  @Override
  public int hashCode() {
    int hash = (Long.hashCode(count) * 31 + root) * 37 + collective.hashCode();
    hash = (hash * 31 + type.hashCode()) * 31 + Objects.hashCode(op);
    hash = (hash * 31 + Objects.hashCode(from)) * 31 + Objects.hashCode(to);
    return hash * 2 + (inPlace ? 1 : 0);
  }
}
