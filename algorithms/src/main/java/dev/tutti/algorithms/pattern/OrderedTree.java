package dev.tutti.algorithms.pattern;

import dev.tutti.dsl.Blocks;
import dev.tutti.dsl.CanonicalTree;
import dev.tutti.dsl.Collective;
import dev.tutti.dsl.Rank;
import dev.tutti.dsl.Region;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One rank's node in a tree in which every subtree is a range of consecutive ranks, for any root.
 * It therefore reduces in rank order, and transfers each subtree's blocks without rotating them.
 * The leader of a range is the root if the range contains it, and otherwise its first rank.
 *
 * @param parent the parent and this rank's own range; null at the root
 * @param children the children and their ranges, each adjacent to the union of the earlier ones
 */
public record OrderedTree(Rank me, @Nullable Branch parent, List<Branch> children) {
  /** The half-open range of ranks whose data cross the edge to {@code peer}. */
  record Branch(int peer, int first, int end) {
    Region getBlocks(Blocks blocks) {
      return blocks.range(first, end - first);
    }
  }

  /** Creates a tree that merges {@code radix} ranges per level; radix 2 gives the binomial tree. */
  public static OrderedTree knomial(Rank me, int root, int radix) {
    List<Branch> down = new ArrayList<>();
    for (long width = 1; width < me.size(); width *= radix) {
      long ownFirst = me.rank() - me.rank() % width;
      long first = me.rank() - me.rank() % (width * radix);
      long end = Math.min(first + width * radix, me.size());
      int leader = getLeader((int) first, (int) end, root);
      if (leader != me.rank()) {
        return new OrderedTree(
            me, createBranch(leader, ownFirst, Math.min(ownFirst + width, end)), down);
      }
      for (long childFirst = ownFirst - width; childFirst >= first; childFirst -= width) {
        down.add(createBranch(childFirst, childFirst, childFirst + width));
      }
      for (long childFirst = ownFirst + width; childFirst < end; childFirst += width) {
        down.add(createBranch(childFirst, childFirst, Math.min(childFirst + width, end)));
      }
    }
    return new OrderedTree(me, null, down);
  }

  /** Creates the binomial tree that merges ranges in the order of the {@link CanonicalTree}. */
  public static OrderedTree canonical(Rank me, int root) {
    Branch up = null;
    List<Branch> down = new ArrayList<>();
    for (int first = 0, end = me.size(); end - first > 1; ) {
      int middle = CanonicalTree.split(Collective.REDUCE, me.size(), first, end);
      int leader = getLeader(first, end, root);
      boolean lower = me.rank() < middle;
      if (leader == me.rank()) {
        down.addFirst(
            lower ? createBranch(middle, middle, end) : createBranch(first, first, middle));
      }
      first = lower ? first : middle;
      end = lower ? middle : end;
      if (leader != me.rank() && getLeader(first, end, root) == me.rank()) {
        up = createBranch(leader, first, end);
      }
    }
    return new OrderedTree(me, up, down);
  }

  private static int getLeader(int first, int end, int root) {
    return first <= root && root < end ? root : first;
  }

  private static Branch createBranch(long peer, long first, long end) {
    return new Branch((int) peer, (int) first, (int) end);
  }

  public SpanningTree toSpanningTree() {
    List<Integer> children = new ArrayList<>();
    for (Branch child : this.children) {
      children.add(child.peer);
    }
    return new SpanningTree(me, parent == null ? SpanningTree.NO_PARENT : parent.peer, children);
  }

  /** Gathers every rank's own block at the root. */
  public void gather(Blocks blocks) {
    for (Branch child : children) {
      me.peer(child.peer).receive(child.getBlocks(blocks));
    }
    if (parent != null) {
      me.peer(parent.peer).send(parent.getBlocks(blocks));
    }
  }

  /** Scatters each of the root's blocks to its rank. */
  public void scatter(Blocks blocks) {
    if (parent != null) {
      me.peer(parent.peer).receive(parent.getBlocks(blocks));
    }
    for (Branch child : children.reversed()) {
      me.peer(child.peer).send(child.getBlocks(blocks));
    }
  }
}
