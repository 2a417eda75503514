package dev.tutti.internal.future;

import dev.tutti.engine.state.Group;
import dev.tutti.engine.state.MatchContext;
import dev.tutti.hash.Hashes;
import dev.tutti.shaded.agrona.collections.Long2ObjectHashMap;
import java.util.IdentityHashMap;
import org.jspecify.annotations.Nullable;

/** A name for one run of a callback that does not depend on timing, and the contexts under it. */
final class CallbackId {
  private final long value;

  /** The ranks that derive the same value; null for those of whichever group it is used on. */
  private final @Nullable Group group;

  private @Nullable Long2ObjectHashMap<SiteHistory> historiesBySite;
  private @Nullable MatchContext firstContext;
  private @Nullable IdentityHashMap<MatchContext, MatchContext> otherContexts;

  CallbackId(long value, @Nullable Group group) {
    this.value = value;
    this.group = group;
  }

  boolean isValidOn(Group target) {
    return group == null || group.contains(target);
  }

  /** Two groups count occurrences apart, so a value names its group when it is used on another. */
  long getValueOn(@Nullable Group target) {
    return group == null
            || target == null
            || group.getMembershipHash() == target.getMembershipHash()
        ? value
        : Hashes.mix(value, group.getMembershipHash());
  }

  SiteHistory getHistory(CallbackSite site) {
    if (historiesBySite == null) {
      historiesBySite = new Long2ObjectHashMap<>();
    }
    return historiesBySite.computeIfAbsent(site.hash(), (long _) -> new SiteHistory());
  }

  /** The context in which this callback's calls on {@code base} match. */
  MatchContext getContext(MatchContext base, CallbackSite site) {
    if (firstContext == null) {
      firstContext = createContext(base, site);
    }
    if (firstContext.getBaseContext() == base) {
      return firstContext;
    }
    if (otherContexts == null) {
      otherContexts = new IdentityHashMap<>();
    }
    return otherContexts.computeIfAbsent(base, _ -> createContext(base, site));
  }

  private MatchContext createContext(MatchContext base, CallbackSite site) {
    return base.createCallbackContext(getValueOn(base.group()), site.location());
  }
}
