package dev.tutti.dsl.access;

import dev.tutti.access.HiddenMembers;
import dev.tutti.compile.CompilationResult;
import dev.tutti.compile.Dag;
import dev.tutti.dsl.Algorithm;
import dev.tutti.dsl.Call;
import dev.tutti.dsl.Items;
import dev.tutti.dsl.Pattern;
import dev.tutti.dsl.Placement;
import dev.tutti.dsl.layout.SlotLayout;
import dev.tutti.memory.IndexedItems;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The package-private members of {@code dev.tutti.dsl} that Tutti's other packages use. */
public final class DslAccess {
  private static final HiddenMembers MEMBERS = new HiddenMembers(MethodHandles.lookup());
  private static final MethodHandle WRITE_DAG =
      MEMBERS.findMethod(Algorithm.class, "write", Call.class, int.class, Placement.class);
  private static final MethodHandle COMPILE =
      MEMBERS.findMethod(Algorithm.class, "compile", Call.class, int.class, Placement.class);
  private static final MethodHandle COMPILE_PATTERN =
      MEMBERS.findMethod(Algorithm.class, "compileFor", Pattern.class, int.class, Placement.class);
  private static final MethodHandle LOCATE_VERTICES =
      MEMBERS.findMethod(
          Algorithm.class, "locateVertices", Call.class, Pattern.class, int.class, Placement.class);
  private static final MethodHandle GET_SLOT_LAYOUT =
      MEMBERS.findMethod(Call.class, "slotLayout", int.class, int.class);
  private static final MethodHandle GET_INDEXED_ITEMS =
      MEMBERS.findMethod(Items.class, "getIndexedItems");

  private DslAccess() {}

  public static Dag writeDag(Algorithm algorithm, Call call, int rank, Placement placement) {
    try {
      return (Dag) WRITE_DAG.invokeExact(algorithm, call, rank, placement);
    } catch (Throwable e) {
      throw HiddenMembers.rethrow(e);
    }
  }

  public static CompilationResult compile(
      Algorithm algorithm, Call call, int rank, Placement placement) {
    try {
      return (CompilationResult) COMPILE.invokeExact(algorithm, call, rank, placement);
    } catch (Throwable e) {
      throw HiddenMembers.rethrow(e);
    }
  }

  public static CompilationResult compilePattern(
      Algorithm algorithm, Pattern pattern, int rank, Placement placement) {
    try {
      return (CompilationResult) COMPILE_PATTERN.invokeExact(algorithm, pattern, rank, placement);
    } catch (Throwable e) {
      throw HiddenMembers.rethrow(e);
    }
  }

  @SuppressWarnings("unchecked") // The member has this type.
  public static List<String> locateVertices(
      Algorithm algorithm, Call call, @Nullable Pattern pattern, int rank, Placement placement) {
    try {
      return (List<String>) LOCATE_VERTICES.invokeExact(algorithm, call, pattern, rank, placement);
    } catch (Throwable e) {
      throw HiddenMembers.rethrow(e);
    }
  }

  public static SlotLayout getSlotLayout(Call call, int rank, int size) {
    try {
      return (SlotLayout) GET_SLOT_LAYOUT.invokeExact(call, rank, size);
    } catch (Throwable e) {
      throw HiddenMembers.rethrow(e);
    }
  }

  public static IndexedItems getIndexedItems(Items items) {
    try {
      return (IndexedItems) GET_INDEXED_ITEMS.invokeExact(items);
    } catch (Throwable e) {
      throw HiddenMembers.rethrow(e);
    }
  }
}
