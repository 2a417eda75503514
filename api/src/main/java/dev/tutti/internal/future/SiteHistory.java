package dev.tutti.internal.future;

import dev.tutti.engine.state.Group;
import org.jspecify.annotations.Nullable;

/**
 * Numbers the callbacks that one scope attaches at one site. Disjoint groups may pass the site
 * different numbers of times, so it also counts them for each set of ranks.
 */
final class SiteHistory {
  private final OccurrenceCounter countsByMembership = new OccurrenceCounter();
  private long totalCount;
  private long countWithoutGroup;
  private @Nullable Group latestGroup;

  long nextOccurrence() {
    return totalCount++;
  }

  /** A rank that has no input this time is taken to use the group that it used last time. */
  @Nullable Group resolveGroup(@Nullable Group group) {
    latestGroup = group != null ? group : latestGroup;
    return latestGroup;
  }

  long nextOccurrenceIn(@Nullable Group group) {
    return group == null
        ? countWithoutGroup++
        : countWithoutGroup + countsByMembership.getAndIncrement(group.getMembershipHash());
  }
}
