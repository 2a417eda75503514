package dev.tutti.engine.protocol;

import dev.tutti.engine.call.CallOrigin;
import dev.tutti.engine.state.Group;
import dev.tutti.engine.state.MatchContext;
import dev.tutti.shaded.agrona.collections.Long2ObjectHashMap;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.SequencedSet;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Finds contexts by id. Holds them weakly, so that an unreachable communicator is collected. */
public final class ContextRegistry {
  /** A program may run millions of callbacks a second, too many to leave to the collector. */
  private static final int MAX_CALLBACK_CONTEXTS = 256;

  private static final int MAX_COLLECTED_GROUP_IDS = 4096;

  private final Long2ObjectHashMap<MatchContext> callbackContexts = new Long2ObjectHashMap<>();
  private final ArrayDeque<MatchContext> callbackContextsByAge = new ArrayDeque<>();
  private final Set<Integer> callbackSites = ConcurrentHashMap.newKeySet();
  private final SequencedSet<Long> collectedGroupIds = new LinkedHashSet<>();
  private final Long2ObjectHashMap<ContextReference> entries = new Long2ObjectHashMap<>();
  private final ReferenceQueue<MatchContext> collected = new ReferenceQueue<>();

  /** Returns {@code context}. */
  public MatchContext add(MatchContext context) {
    entries.put(context.id, new ContextReference(context, collected));
    return context;
  }

  /** Keeps the latest callbacks' contexts, which only a diagnosis looks up. */
  public void addIfCallback(MatchContext context) {
    if (context.isCallback && !context.registered) {
      context.registered = true;
      callbackContexts.put(context.id, context);
      callbackContextsByAge.add(context);
      if (callbackContextsByAge.size() > MAX_CALLBACK_CONTEXTS) {
        MatchContext oldest = callbackContextsByAge.remove();
        oldest.registered = false;
        callbackContexts.remove(oldest.id);
      }
    }
  }

  /** Safe from any thread. */
  public void addCallbackSite(int site) {
    callbackSites.add(site);
  }

  /** Whether this rank has attached the callback, if any, that a peer's fingerprint names. */
  boolean hasCallbackSiteOf(long fingerprint) {
    int site = CallOrigin.getCallbackSite(fingerprint);
    return site == 0 || callbackSites.contains(site);
  }

  public @Nullable MatchContext find(long id) {
    ContextReference entry = entries.get(id);
    return entry == null ? callbackContexts.get(id) : entry.get();
  }

  /** Whether this rank has that context, or recently had a group with that id. */
  public boolean wasCreated(long id) {
    ContextReference entry = entries.get(id);
    return find(id) != null || (entry != null && entry.isGroup) || collectedGroupIds.contains(id);
  }

  public List<MatchContext> findByGroup(Group group) {
    List<MatchContext> found = new ArrayList<>();
    for (ContextReference entry : entries.values()) {
      MatchContext context = entry.get();
      if (context != null && context.group == group) {
        found.add(context);
      }
    }
    callbackContextsByAge.stream().filter(context -> context.group == group).forEach(found::add);
    return found;
  }

  public List<Group> listGroups() {
    List<Group> groups = new ArrayList<>();
    for (ContextReference entry : entries.values()) {
      MatchContext context = entry.get();
      if (context != null && context == context.group.rootContext) {
        groups.add(context.group);
      }
    }
    return groups;
  }

  public void removeCollected() {
    for (Reference<?> reference; (reference = collected.poll()) != null; ) {
      ContextReference entry = (ContextReference) reference;
      entries.remove(entry.id);
      if (entry.isGroup) {
        collectedGroupIds.add(entry.id);
        if (collectedGroupIds.size() > MAX_COLLECTED_GROUP_IDS) {
          collectedGroupIds.removeFirst();
        }
      }
    }
  }

  private static final class ContextReference extends WeakReference<MatchContext> {
    final long id;
    final boolean isGroup;

    ContextReference(MatchContext context, ReferenceQueue<MatchContext> queue) {
      super(context, queue);
      id = context.id;
      isGroup = context.parent == null;
    }
  }
}
