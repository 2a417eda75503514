package dev.tutti.compile;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.compile.Compiler.Pass;
import dev.tutti.compile.DagEdge.Reason;
import dev.tutti.compile.DagVertex.VertexType;
import dev.tutti.memory.IndexedItems;
import dev.tutti.schedule.Opcode;
import dev.tutti.schedule.Step;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.EnumSet;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Compiles random DAGs over small buffers, so that operands overlap in every possible way. */
class RandomDagTest {
  private static final int PROGRAM_COUNT = Integer.getInteger("programs", 4000);
  private static final int BYTES = 8;
  private static final List<Extent> SPANS =
      List.of(new Extent(0, 0, BYTES), new Extent(1, 0, BYTES));

  @Test
  void everyTopologicalOrderMatchesSourceDag() {
    for (int seed = 0; seed < PROGRAM_COUNT; seed++) {
      var random = new Random(seed);
      Dag dag = new RandomDagGenerator(random).generateDag();
      HashInterpreter expected = HashInterpreter.run(dag);
      HashInterpreter actual = HashInterpreter.run(compile(dag, random).schedule(), random);
      assertThat(actual.getSentMessages())
          .as("seed %d", seed)
          .isEqualTo(expected.getSentMessages());
      for (Extent span : SPANS) {
        assertThat(actual.getContents(span))
            .as("seed %d", seed)
            .isEqualTo(expected.getContents(span));
      }
    }
  }

  @Test
  void explicitMessageOrderIsPreserved() {
    for (int seed = 0; seed < PROGRAM_COUNT; seed++) {
      var random = new Random(seed);
      Dag dag = new RandomDagGenerator(random).generateDag();
      CompilationResult compiled = compile(dag, random);
      List<Step> steps = compiled.schedule().getSteps();
      List<BitSet> sourceAncestors =
          computeAncestors(
              dag.vertices().stream()
                  .map(v -> v.after().stream().map(DagEdge::from).toList())
                  .toList());
      List<BitSet> compiledAncestors = computeAncestors(steps.stream().map(Step::after).toList());
      for (int later = 0; later < steps.size(); later++) {
        for (int earlier = 0; earlier < steps.size(); earlier++) {
          int from = findMessageVertex(compiled, earlier);
          int to = findMessageVertex(compiled, later);
          if (from >= 0 && to >= 0 && sourceAncestors.get(to).get(from)) {
            int start = steps.get(later).kind().isReceive() ? steps.get(later).gate() : later;
            assertThat(
                    start == earlier || (start >= 0 && compiledAncestors.get(start).get(earlier)))
                .as("seed %d: step %d starts after step %d", seed, later, earlier)
                .isTrue();
          }
        }
      }
    }
  }

  @Test
  void edgesCarryTheirReasons() {
    var dag = new Dag.Builder();
    Extent data = SPANS.getFirst();
    dag.irecv(1, data);
    dag.irecv(1, data);
    dag.isend(1, data);
    dag.addDependencies(dag.irecv(1, data.slice(2, 1)), List.of(0));
    assertThat(dag.build().deriveEdges())
        .containsExactly(
            List.of(),
            List.of(new DagEdge(0, Reason.WRITE_AFTER_WRITE)),
            List.of(new DagEdge(1, Reason.READ_AFTER_WRITE)),
            List.of(new DagEdge(0, Reason.AFTER), new DagEdge(2, Reason.WRITE_AFTER_READ)));
  }

  /** Usually runs all passes, and otherwise a random subset. */
  private static CompilationResult compile(Dag dag, Random random) {
    var passes = EnumSet.allOf(Pass.class);
    if (random.nextInt(4) == 0) {
      passes.removeIf(_ -> random.nextBoolean());
    }
    return Compiler.compile(dag, passes);
  }

  private static int findMessageVertex(CompilationResult compiled, int step) {
    Opcode kind = compiled.schedule().getInstruction(step).kind();
    return kind == Opcode.SEND || kind.isReceive() ? compiled.origins().get(step).getFirst() : -1;
  }

  private static List<BitSet> computeAncestors(List<List<Integer>> parents) {
    List<BitSet> ancestors = new ArrayList<>();
    for (List<Integer> direct : parents) {
      var all = new BitSet();
      for (int parent : direct) {
        all.set(parent);
        all.or(ancestors.get(parent));
      }
      ancestors.add(all);
    }
    return ancestors;
  }

  private static final class RandomDagGenerator {
    private final Random random;
    private final Dag.Builder dag = new Dag.Builder();
    private final List<Extent> buffers = new ArrayList<>(SPANS);
    private final int granularity;

    RandomDagGenerator(Random random) {
      this.random = random;
      // A coarse granularity makes operands match exactly, which fusion requires.
      granularity = 1 << random.nextInt(4);
    }

    Dag generateDag() {
      for (int i = 0; i < 3; i++) {
        Extent scratch = dag.allocateScratch(BYTES);
        if (random.nextBoolean()) {
          dag.irecv(1, scratch);
        } else {
          dag.addLocal(VertexType.COPY, scratch, pickExtent(BYTES), Extent.NONE, 0, null);
        }
        buffers.add(scratch);
      }
      for (int remaining = random.nextInt(16); remaining >= 0; remaining--) {
        int vertex =
            addRandomVertex(
                granularity
                    * random.nextInt(random.nextInt(8) == 0 ? 0 : 1, BYTES / granularity + 1));
        if (random.nextInt(8) == 0) {
          dag.addDependencies(
              vertex, random.ints(random.nextInt(1, 4), 0, vertex).boxed().toList());
        }
      }
      return dag.build();
    }

    private int addRandomVertex(int bytes) {
      Extent target = pickExtent(bytes);
      return switch (random.nextInt(16)) {
        case 0, 1 -> dag.isend(random.nextInt(2), target);
        case 2 -> dag.multicast(List.of(0, 1), target);
        case 3, 4, 5 -> dag.irecv(random.nextInt(2), target);
        case 6, 7, 8 ->
            dag.addLocal(
                VertexType.REDUCE, target, pickOperand(target), pickOperand(target), 0, null);
        case 9 -> random.nextBoolean() ? dag.fence() : dag.sink();
        case 10 -> dag.selectiveSink();
        case 11 -> addIndexedVertex(pickExtent(granularity));
        default ->
            dag.addLocal(
                VertexType.COPY, target, pickDisjointExtent(target, bytes), Extent.NONE, 0, null);
      };
    }

    private int addIndexedVertex(Extent buffer) {
      Extent field = pickDisjointExtent(buffer, BYTES);
      var items = new IndexedItems(random.ints(granularity, 0, BYTES).toArray(), 1);
      VertexType type =
          List.of(VertexType.PACK, VertexType.UNPACK, VertexType.UNPACK_REDUCE)
              .get(random.nextInt(3));
      return type == VertexType.PACK
          ? dag.addLocal(type, buffer, field, Extent.NONE, 0, items)
          : dag.addLocal(type, field, buffer, Extent.NONE, 0, items);
    }

    private Extent pickOperand(Extent target) {
      return random.nextInt(3) == 0 ? target : pickDisjointExtent(target, (int) target.bytes());
    }

    private Extent pickDisjointExtent(Extent other, int bytes) {
      Extent extent = pickExtent(bytes);
      return extent.overlaps(other) ? pickDisjointExtent(other, bytes) : extent;
    }

    private Extent pickExtent(int bytes) {
      long offset = (long) granularity * random.nextInt((BYTES - bytes) / granularity + 1);
      return buffers.get(random.nextInt(buffers.size())).slice(offset, bytes);
    }
  }
}
