package dev.tutti.internal.future;

import dev.tutti.engine.state.Group;
import dev.tutti.engine.state.MatchContext;
import dev.tutti.hash.Hashes;
import org.jspecify.annotations.Nullable;

/**
 * One sequential piece of a program: the body, or one run of a callback. Calls match in program
 * order within a scope, and never across scopes. Guarded by the scheduler's lock.
 *
 * <p>A callback has two ids, each derived from the enclosing scope's id and its site. The first
 * holds among the ranks of its parent call's group: it adds that call's id or, for a message, how
 * many callbacks the site had attached for those ranks before. Calls on a larger group use the
 * second, which adds how many the site had attached in all.
 */
final class CallbackScope {
  final CallbackScheduler scheduler;
  final CallbackSite site;

  /** The outermost callback's encoded site if the job's own thread attached it; else 0. */
  final int rootSite;

  /** Set once a future that depends on this callback has been completed from outside. */
  boolean revoked;

  /** What the callback has started, for as long as its stage may be waiting for any of it. */
  @Nullable PrunedList<TuttiFuture<?>> futures;

  private @Nullable CallbackId idByParent;
  private CallbackId idByPath;

  /** Creates a scope for code that is in no callback. */
  CallbackScope(CallbackScheduler scheduler, long id) {
    this(scheduler, CallbackSite.BODY, 0, new CallbackId(id, null));
  }

  private CallbackScope(
      CallbackScheduler scheduler, CallbackSite site, int rootSite, CallbackId idByPath) {
    this.scheduler = scheduler;
    this.site = site;
    this.rootSite = rootSite;
    this.idByPath = idByPath;
  }

  boolean isBody() {
    return site == CallbackSite.BODY;
  }

  /** Creates the scope of a callback that this scope attaches to a future of {@code parent}. */
  CallbackScope createChild(CallbackSite childSite, ParentCall parent, int childRootSite) {
    SiteHistory history = idByPath.getHistory(childSite);
    long pathValue =
        Hashes.mix(
            Hashes.mix(idByPath.getValueOn(null), childSite.hash()), history.nextOccurrence());
    // Complemented, since the two ids of different callbacks may have equal occurrences.
    var child =
        new CallbackScope(scheduler, childSite, childRootSite, new CallbackId(~pathValue, null));
    child.revoked = revoked;
    Group group = history.resolveGroup(parent.group());
    // A collective names a callback of the body by itself, whichever thread attaches it.
    boolean namedByParent = isBody() && parent.id() != ParentCall.NO_ID;
    long key = Hashes.mix(namedByParent ? 0 : selectId(group).getValueOn(group), childSite.hash());
    long occurrence =
        parent.id() == ParentCall.NO_ID
            ? history.nextOccurrenceIn(group)
            : Hashes.mix(parent.id(), parent.attachCounts().getAndIncrement(key));
    child.idByParent = new CallbackId(Hashes.mix(key, occurrence), group);
    if (childSite.hash() == site.hash()) {
      handOverIds(child, parent.id() == ParentCall.NO_ID);
    }
    return child;
  }

  /**
   * A loop that is written as recursion may run longer on one rank than on another, as when it
   * receives until a last message. So the next iteration continues under this one's ids.
   */
  private void handOverIds(CallbackScope child, boolean includeIdByParent) {
    CallbackId unused = child.idByPath;
    child.idByPath = idByPath;
    idByPath = unused;
    if (includeIdByParent) {
      unused = child.idByParent;
      child.idByParent = idByParent;
      idByParent = unused;
    }
  }

  /** The context in which this callback's calls on {@code base} match. */
  MatchContext getContext(MatchContext base) {
    return selectId(base.group()).getContext(base, site);
  }

  void track(TuttiFuture<?> future) {
    if (futures != null) {
      futures.add(future);
    }
  }

  private CallbackId selectId(@Nullable Group target) {
    return idByParent != null && (target == null || idByParent.isValidOn(target))
        ? idByParent
        : idByPath;
  }
}
