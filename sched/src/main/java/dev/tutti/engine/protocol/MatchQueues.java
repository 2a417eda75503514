package dev.tutti.engine.protocol;

import static dev.tutti.engine.state.PointToPointEnvelope.ANY;

import dev.tutti.engine.state.InboundMessage;
import dev.tutti.engine.state.PointToPointOperation;
import dev.tutti.shaded.agrona.collections.Long2ObjectHashMap;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.LinkedHashSet;
import org.jspecify.annotations.Nullable;

/**
 * One group's posted-receive queue and unexpected-message queue, each first in, first out. Both are
 * indexed by source and tag, so only a receive with a wildcard searches.
 */
final class MatchQueues {
  private final Long2ObjectHashMap<ArrayDeque<PointToPointOperation>> postedByKey =
      new Long2ObjectHashMap<>();
  private final Long2ObjectHashMap<ArrayDeque<InboundMessage>> unexpectedByKey =
      new Long2ObjectHashMap<>();
  private final LinkedHashSet<InboundMessage> unexpectedMessages = new LinkedHashSet<>();

  /** While it is 0, matching a message takes one look-up instead of four. */
  private int wildcardReceiveCount;

  /** The only posted receive, if it has no wildcard. It needs no queue, and is the usual case. */
  private @Nullable PointToPointOperation soleReceive;

  void addReceive(PointToPointOperation receive) {
    if (soleReceive != null) {
      enqueueReceive(soleReceive);
      soleReceive = null;
    }
    if (postedByKey.isEmpty() && !hasWildcard(receive.getSourceJobRank(), receive.envelope().tag)) {
      soleReceive = receive;
    } else {
      enqueueReceive(receive);
    }
  }

  private void enqueueReceive(PointToPointOperation receive) {
    int source = receive.getSourceJobRank();
    int tag = receive.envelope().tag;
    add(postedByKey, computeKey(source, tag), receive);
    wildcardReceiveCount += hasWildcard(source, tag) ? 1 : 0;
  }

  void removeReceive(PointToPointOperation receive) {
    if (receive == soleReceive) {
      soleReceive = null;
      return;
    }
    int source = receive.getSourceJobRank();
    int tag = receive.envelope().tag;
    if (remove(postedByKey, computeKey(source, tag), receive) && hasWildcard(source, tag)) {
      wildcardReceiveCount--;
    }
  }

  /**
   * Removes the earliest posted operation that matches; a probe only with {@code includeProbes}.
   */
  @Nullable PointToPointOperation pollReceive(int source, int tag, boolean includeProbes) {
    PointToPointOperation earliest = findReceive(source, tag);
    if (earliest == null || !(includeProbes || earliest.envelope().isReceive())) {
      return null;
    }
    removeReceive(earliest);
    return earliest;
  }

  private @Nullable PointToPointOperation findReceive(int source, int tag) {
    PointToPointOperation sole = soleReceive;
    if (sole != null) {
      return sole.getSourceJobRank() == source && sole.envelope().tag == tag ? sole : null;
    }
    PointToPointOperation earliest = null;
    for (int wildcards = 0; wildcards < (wildcardReceiveCount == 0 ? 1 : 4); wildcards++) {
      long key = computeKey((wildcards & 1) == 0 ? source : ANY, (wildcards & 2) == 0 ? tag : ANY);
      PointToPointOperation first = peek(postedByKey, key);
      if (first != null && (earliest == null || first.startIndex < earliest.startIndex)) {
        earliest = first;
      }
    }
    return earliest;
  }

  void addMessage(InboundMessage message) {
    unexpectedMessages.add(message);
    add(unexpectedByKey, computeKey(message.source.rank, message.sequence), message);
  }

  /** Returns the earliest unexpected message that matches, or null. */
  @Nullable InboundMessage findMessage(int source, int tag, boolean removeMatch) {
    if (unexpectedMessages.isEmpty()) {
      return null;
    }
    InboundMessage message =
        hasWildcard(source, tag)
            ? searchMessages(source, tag)
            : peek(unexpectedByKey, computeKey(source, tag));
    if (message != null && removeMatch) {
      unexpectedMessages.remove(message);
      remove(unexpectedByKey, computeKey(message.source.rank, message.sequence), message);
    }
    return message;
  }

  Collection<InboundMessage> unexpectedMessages() {
    return unexpectedMessages;
  }

  boolean isEmpty() {
    return unexpectedMessages.isEmpty() && postedByKey.isEmpty() && soleReceive == null;
  }

  private @Nullable InboundMessage searchMessages(int source, int tag) {
    for (InboundMessage message : unexpectedMessages) {
      if ((source == ANY || source == message.source.rank)
          && (tag == ANY || tag == message.sequence)) {
        return message;
      }
    }
    return null;
  }

  private static <T> void add(Long2ObjectHashMap<ArrayDeque<T>> queues, long key, T item) {
    queues.computeIfAbsent(key, (long _) -> new ArrayDeque<>(1)).add(item);
  }

  private static <T> @Nullable T peek(Long2ObjectHashMap<ArrayDeque<T>> queues, long key) {
    ArrayDeque<T> queue = queues.get(key);
    return queue == null ? null : queue.peek();
  }

  private static <T> boolean remove(Long2ObjectHashMap<ArrayDeque<T>> queues, long key, T item) {
    ArrayDeque<T> queue = queues.get(key);
    boolean removed = queue != null && queue.remove(item);
    if (queue != null && queue.isEmpty()) {
      queues.remove(key);
    }
    return removed;
  }

  private static boolean hasWildcard(int source, int tag) {
    return source == ANY || tag == ANY;
  }

  private static long computeKey(int source, int tag) {
    return (long) source << Integer.SIZE | Integer.toUnsignedLong(tag);
  }
}
