package dev.tutti.algorithms.pattern;

import dev.tutti.dsl.Peer;
import dev.tutti.dsl.Rank;
import dev.tutti.dsl.Region;
import java.util.ArrayList;
import java.util.List;

/**
 * One rank's node in a spanning tree, with pipelined broadcast and reduction over it.
 *
 * @param parent {@link #NO_PARENT} at the root
 * @param children ordered by the completion time of their subtrees, earliest first
 */
public record SpanningTree(Rank me, int parent, List<Integer> children) {
  static final int NO_PARENT = -1;

  /**
   * Creates a k-ary tree in heap order, starting at {@code root} and wrapping around. Radix 1 gives
   * a chain.
   */
  public static SpanningTree kary(Rank me, int root, int radix) {
    int size = me.size();
    long position = Math.floorMod(me.rank() - root, size);
    List<Integer> children = new ArrayList<>();
    for (long child = Math.min((position + 1) * radix, size - 1);
        child > position * radix;
        child--) {
      children.add(Math.floorMod(root + child, size));
    }
    int parent = position == 0 ? NO_PARENT : Math.floorMod(root + (position - 1) / radix, size);
    return new SpanningTree(me, parent, children);
  }

  /**
   * Creates one of two binary trees over the non-root ranks, both attached to the root (Sanders,
   * Speck and Träff, 2009). The inner nodes of each are leaves of the other, so every rank sends as
   * much as it receives.
   *
   * @param treeIndex 0 or 1
   */
  public static SpanningTree doubleBinary(Rank me, int root, int treeIndex) {
    // Nodes are numbered in order from 1, so odd ones are leaves. Tree 1 is shifted by one rank.
    int nodeCount = me.size() - 1;
    int parentNode = NO_PARENT;
    int node = 0;
    List<Integer> childNodes =
        nodeCount == 0 ? List.of() : List.of(Integer.highestOneBit(nodeCount));
    if (me.rank() != root) {
      int ownNode =
          Math.floorMod(Math.floorMod(me.rank() - root, me.size()) - 1 - treeIndex, nodeCount) + 1;
      while (node != ownNode) {
        parentNode = node;
        node = ownNode < node ? childNodes.getFirst() : childNodes.getLast();
        childNodes = getInOrderChildren(node, nodeCount);
      }
    }
    List<Integer> children = new ArrayList<>();
    for (int child : childNodes) {
      children.add(toRank(me.size(), root, treeIndex, child));
    }
    return new SpanningTree(
        me,
        parentNode == NO_PARENT ? parentNode : toRank(me.size(), root, treeIndex, parentNode),
        children);
  }

  private static List<Integer> getInOrderChildren(int node, int nodeCount) {
    int leftDistance = Integer.lowestOneBit(node) / 2;
    int rightDistance = Math.min(leftDistance, Integer.highestOneBit(nodeCount - node));
    if (leftDistance == 0) {
      return List.of();
    }
    return rightDistance == 0
        ? List.of(node - leftDistance)
        : List.of(node - leftDistance, node + rightDistance);
  }

  private static int toRank(int size, int root, int treeIndex, int node) {
    return node == 0 ? root : Math.floorMod(root + 1L + (node - 1 + treeIndex) % (size - 1), size);
  }

  public boolean isRoot() {
    return parent == NO_PARENT;
  }

  /** Returns the children with the slowest subtree first. */
  public List<Peer> getChildrenInSendOrder() {
    List<Peer> peers = new ArrayList<>();
    for (int child : children.reversed()) {
      peers.add(me.peer(child));
    }
    return peers;
  }

  /** Broadcasts the root's {@code data} to every rank. */
  public void broadcast(Region data, int segmentBytes) {
    for (Region segment : data.segments(segmentBytes)) {
      if (!isRoot()) {
        me.peer(parent).receive(segment);
      }
      me.multicast(segment, getChildrenInSendOrder());
    }
  }

  /**
   * Reduces every rank's {@code data} into the root's; other ranks are left with partial results.
   */
  public void reduce(Region data, int segmentBytes) {
    for (Region segment : data.segments(segmentBytes)) {
      for (int child : children) {
        me.peer(child).receiveAndReduce(segment);
      }
      if (!isRoot()) {
        me.peer(parent).send(segment);
      }
    }
  }
}
