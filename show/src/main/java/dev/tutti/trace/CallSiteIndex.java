package dev.tutti.trace;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Extends the sampled call sites to the equal calls that were not sampled. */
final class CallSiteIndex {
  private final Map<String, Set<String>> sitesByCall = new HashMap<>();

  CallSiteIndex(List<TracedOperation> operations) {
    for (TracedOperation operation : operations) {
      String site = operation.findSampledSite();
      if (site != null) {
        sitesByCall.computeIfAbsent(createKey(operation), _ -> new HashSet<>()).add(site);
      }
    }
  }

  /**
   * Returns the sampled site, or else the one site of all equal calls. An incomplete operation may
   * be the only call from its site, so it gets no inferred one.
   */
  @Nullable String findSite(TracedOperation operation) {
    String site = operation.findSampledSite();
    if (site != null || operation.isIncomplete()) {
      return site;
    }
    Set<String> sites = sitesByCall.getOrDefault(createKey(operation), Set.of());
    return sites.size() == 1 ? sites.iterator().next() : null;
  }

  private static String createKey(TracedOperation operation) {
    OperationRecord record = operation.getMainRecord();
    return record.getContextName() + ": " + record.call();
  }
}
