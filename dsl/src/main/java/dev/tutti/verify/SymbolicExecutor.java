package dev.tutti.verify;

import static dev.tutti.verify.model.OperandRole.LEFT;
import static dev.tutti.verify.model.OperandRole.RIGHT;
import static dev.tutti.verify.model.OperandRole.TARGET;

import dev.tutti.schedule.OperandAddress;
import dev.tutti.verify.Finding.Fault;
import dev.tutti.verify.model.IntervalMap;
import dev.tutti.verify.model.IntervalMap.LabeledInterval;
import dev.tutti.verify.model.MemoryAccess;
import dev.tutti.verify.model.OperandRole;
import dev.tutti.verify.model.Provenance;
import dev.tutti.verify.model.ScheduleGraph;
import dev.tutti.verify.model.Specification;
import dev.tutti.verify.model.Specification.SlotValue;
import dev.tutti.verify.model.SymbolicValue;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Executes the steps on symbolic values. */
final class SymbolicExecutor {
  /**
   * The contents of a memory range: {@code value}, with its first byte at address {@code origin}.
   */
  record MemoryContent(long origin, SymbolicValue value, Provenance provenance) {
    /** Returns the contents of {@code range} on {@code rank}, which may be uninitialized. */
    static MemoryContent of(int rank, LabeledInterval<MemoryContent> range) {
      MemoryContent content = range.label();
      return content != null
          ? content
          : new MemoryContent(
              range.start(), SymbolicValue.UNINITIALIZED, new Provenance(rank, Provenance.NO_STEP));
    }

    SymbolicValue getValueAt(long address) {
      return value.skipBytes(address - origin);
    }
  }

  /** A part of an operand or message that has a single symbolic value. */
  private record ValueFragment(long bytes, SymbolicValue value, Provenance provenance) {}

  private final ScheduleGraph graph;
  private final Specification specification;
  private final FindingCollector findings;
  private final int[] partners;
  private final List<IntervalMap<MemoryContent>> memories = new ArrayList<>();
  private final Map<Integer, Deque<ValueFragment>> inFlight = new HashMap<>();
  private boolean hasReadUninitializedMemory;

  SymbolicExecutor(
      ScheduleGraph graph, Specification specification, FindingCollector findings, int[] partners) {
    this.graph = graph;
    this.specification = specification;
    this.findings = findings;
    this.partners = partners;
  }

  /** Returns the final memory of each rank. */
  List<IntervalMap<MemoryContent>> run(int[] order) {
    for (int rank = 0; rank < graph.ranks(); rank++) {
      memories.add(new IntervalMap<>());
    }
    for (SlotValue input : specification.getInputs()) {
      long start = input.start();
      var content =
          new MemoryContent(start, input.value(), new Provenance(input.rank(), Provenance.NO_STEP));
      memories.get(input.rank()).put(start, start + input.bytes(), content);
    }
    for (int vertex : order) {
      executeStep(vertex);
    }
    return memories;
  }

  boolean hasReadUninitializedMemory() {
    return hasReadUninitializedMemory;
  }

  private void executeStep(int vertex) {
    switch (graph.kind(vertex)) {
      case SEND -> inFlight.put(partners[vertex], move(vertex, read(vertex, LEFT)));
      case RECEIVE -> write(vertex, move(vertex, removeMessage(vertex)));
      case COPY, PACK, UNPACK -> write(vertex, move(vertex, read(vertex, LEFT)));
      case REDUCE, RECEIVE_REDUCE -> {
        long bytes = graph.bytes(vertex);
        write(vertex, reduce(vertex, read(vertex, LEFT), read(vertex, RIGHT), bytes));
      }
      case UNPACK_REDUCE -> {
        Deque<ValueFragment> items = read(vertex, LEFT);
        for (MemoryAccess item : MemoryAccess.of(graph, vertex, TARGET)) {
          Deque<ValueFragment> actual = new ArrayDeque<>();
          read(vertex, item, actual);
          write(vertex, item, reduce(vertex, actual, items, item.bytes()));
        }
      }
      case JOIN -> {}
    }
  }

  private Deque<ValueFragment> removeMessage(int receive) {
    return Objects.requireNonNull(inFlight.remove(receive));
  }

  private Deque<ValueFragment> read(int vertex, OperandRole operand) {
    if (graph.kind(vertex).isReceive()
        && operand.getAddress(graph.at(vertex)).slot() == OperandAddress.WIRE_SLOT) {
      return removeMessage(vertex);
    }
    Deque<ValueFragment> fragments = new ArrayDeque<>(2);
    for (MemoryAccess access : MemoryAccess.of(graph, vertex, operand)) {
      read(vertex, access, fragments);
    }
    return fragments;
  }

  private void read(int vertex, MemoryAccess access, Deque<ValueFragment> fragments) {
    for (LabeledInterval<MemoryContent> range :
        getMemory(vertex).get(access.start(), access.end())) {
      MemoryContent content = MemoryContent.of(graph.rank(vertex), range);
      fragments.add(
          new ValueFragment(range.bytes(), content.getValueAt(range.start()), content.provenance));
      if (range.label() == null) {
        String text =
            "reads " + access.restrictTo(range).describe(specification) + ", which nothing wrote";
        findings.add(Fault.UNWRITTEN_READ, text, vertex);
        hasReadUninitializedMemory = true;
      }
    }
  }

  private Deque<ValueFragment> move(int vertex, Deque<ValueFragment> fragments) {
    for (int left = fragments.size(); left > 0; left--) {
      ValueFragment fragment = fragments.remove();
      fragments.add(
          new ValueFragment(
              fragment.bytes, fragment.value, createProvenance(vertex, fragment.provenance)));
    }
    return fragments;
  }

  private Deque<ValueFragment> reduce(
      int vertex, Deque<ValueFragment> lefts, Deque<ValueFragment> rights, long bytes) {
    Deque<ValueFragment> results = new ArrayDeque<>(2);
    if (bytes == 0) {
      return results;
    }
    int reducer = graph.at(vertex).reducer();
    long element = specification.getElementBytes(reducer);
    if (bytes % element != 0 || lefts.element().value.offset % element != 0) {
      findings.add(Fault.SPLIT_ELEMENT, "splits an element of " + element + " B", vertex);
    }
    while (bytes > 0) {
      long common = Math.min(bytes, Math.min(lefts.element().bytes, rights.element().bytes));
      ValueFragment left = removePrefix(lefts, common);
      ValueFragment right = removePrefix(rights, common);
      var provenance = createProvenance(vertex, left.provenance, right.provenance);
      results.add(new ValueFragment(common, left.value.reduce(right.value, reducer), provenance));
      bytes -= common;
    }
    return results;
  }

  private void write(int vertex, Deque<ValueFragment> fragments) {
    for (MemoryAccess access : MemoryAccess.of(graph, vertex, TARGET)) {
      write(vertex, access, fragments);
    }
  }

  private void write(int vertex, MemoryAccess access, Deque<ValueFragment> fragments) {
    for (long address = access.start(); address < access.end(); ) {
      ValueFragment fragment = removePrefix(fragments, access.end() - address);
      getMemory(vertex)
          .put(
              address,
              address + fragment.bytes,
              new MemoryContent(address, fragment.value, fragment.provenance));
      address += fragment.bytes;
    }
  }

  /**
   * Removes and returns the first fragment, or only its first {@code limit} bytes if it is longer.
   */
  private static ValueFragment removePrefix(Deque<ValueFragment> fragments, long limit) {
    ValueFragment first = fragments.remove();
    if (first.bytes <= limit) {
      return first;
    }
    fragments.push(
        new ValueFragment(first.bytes - limit, first.value.skipBytes(limit), first.provenance));
    return new ValueFragment(limit, first.value, first.provenance);
  }

  private Provenance createProvenance(int vertex, Provenance... sources) {
    return new Provenance(graph.rank(vertex), graph.step(vertex), sources);
  }

  private IntervalMap<MemoryContent> getMemory(int vertex) {
    return memories.get(graph.rank(vertex));
  }
}
