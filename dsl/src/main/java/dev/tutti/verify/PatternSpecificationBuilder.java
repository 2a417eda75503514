package dev.tutti.verify;

import dev.tutti.dsl.Pattern;
import dev.tutti.dsl.Pattern.Link;
import dev.tutti.dsl.Pattern.Part;
import dev.tutti.verify.model.Specification;
import dev.tutti.verify.model.SymbolicValue;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Builds the specification of a halo or route, whose only outputs are the received items. */
final class PatternSpecificationBuilder {
  private record FieldItem(int slot, long offset, long bytes) {
    static FieldItem of(Part part, int n) {
      return new FieldItem(part.slot(), part.picks().get(n) * part.itemBytes(), part.itemBytes());
    }
  }

  private PatternSpecificationBuilder() {}

  /** The patterns are in rank order. */
  static Specification build(List<Pattern> patterns, List<String> slotNames) {
    var specification = new Specification(patterns.size(), slotNames);
    for (int rank = 0; rank < patterns.size(); rank++) {
      for (int slot = 0; slot < slotNames.size(); slot++) {
        long bytes = getSlotBytes(patterns.get(rank), slot);
        specification.bindSlot(rank, slot, bytes);
        specification.addInput(rank, slot, 0, bytes);
      }
      for (var expected : computeExpectedValues(specification, patterns, rank).entrySet()) {
        FieldItem item = expected.getKey();
        specification.expectOutput(rank, item.slot, item.offset, item.bytes, expected.getValue());
      }
    }
    return specification;
  }

  static long getSlotBytes(Pattern pattern, int slot) {
    return pattern.links().stream()
        .flatMap(link -> Stream.concat(link.sent().stream(), link.received().stream()))
        .filter(part -> part.slot() == slot)
        .mapToLong(Part::reach)
        .max()
        .orElse(0);
  }

  private static Map<FieldItem, SymbolicValue> computeExpectedValues(
      Specification specification, List<Pattern> patterns, int rank) {
    Map<FieldItem, SymbolicValue> results = new LinkedHashMap<>();
    Pattern pattern = patterns.get(rank);
    for (Link link : pattern.links()) {
      Link other =
          patterns.get(link.peer()).links().stream()
              .filter(each -> each.peer() == rank)
              .findFirst()
              .orElseThrow();
      for (int p = 0; p < link.received().size(); p++) {
        Part part = link.received().get(p);
        specification.setElementBytes(part.slot(), part.itemBytes());
        for (int n = 0; n < part.picks().count(); n++) {
          FieldItem from = FieldItem.of(other.sent().get(p), n);
          FieldItem to = FieldItem.of(part, n);
          SymbolicValue received = specification.getInputValue(link.peer(), from.slot, from.offset);
          SymbolicValue current =
              results.getOrDefault(to, specification.getInputValue(rank, to.slot, to.offset));
          results.put(to, pattern.reduces() ? current.reduce(received, to.slot) : received);
        }
      }
    }
    return results;
  }
}
