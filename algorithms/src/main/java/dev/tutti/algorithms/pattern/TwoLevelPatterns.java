package dev.tutti.algorithms.pattern;

import dev.tutti.dsl.Blocks;
import dev.tutti.dsl.CanonicalTree;
import dev.tutti.dsl.Peer;
import dev.tutti.dsl.Placement;
import dev.tutti.dsl.Rank;
import dev.tutti.dsl.Region;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * Patterns in which one leader for each of H hosts uses the network, so that the ranks of a host
 * share their messages, and no byte reaches a host twice (MPICH's SMP collectives).
 */
public final class TwoLevelPatterns {
  private final Rank me;
  private final Placement placement;
  private final int host;

  public TwoLevelPatterns(Rank me) {
    this.me = me;
    placement = me.placement();
    host = placement.hostOf(me.rank());
  }

  /** Returns this rank in the subgroup of its host. */
  public Rank createHostGroup() {
    return me.among(
        placement.ranksOn(host),
        placement.indexOnHost(me.rank()),
        index -> placement.rankOn(host, index));
  }

  /**
   * Returns this rank, a leader, in the subgroup of all leaders. The leader of a host is its lowest
   * rank, except that {@code root} leads its own.
   */
  public Rank createLeaderGroup(int root) {
    return me.among(placement.hosts(), host, other -> getLeader(other, root));
  }

  /** A pipelined tree of leaders, each of which also passes every segment on within its host. */
  public void broadcast(Region data, int fanout, int segmentBytes) {
    int root = me.root().rank();
    int leader = getLeader(host, root);
    List<SpanningTree> trees = new ArrayList<>();
    if (me.rank() == leader) {
      trees.add(SpanningTree.kary(createLeaderGroup(root), placement.hostOf(root), fanout));
    }
    trees.add(
        OrderedTree.knomial(createHostGroup(), placement.indexOnHost(leader), 2).toSpanningTree());
    for (Region segment : data.segments(segmentBytes)) {
      trees.forEach(tree -> tree.broadcast(segment, 0));
    }
  }

  /** The leaders exchange their hosts' blocks directly. */
  public void allGather(Blocks blocks) {
    Rank local = createHostGroup();
    for (Peer neighbour : local.others()) {
      neighbour.send(blocks.at(0));
      neighbour.receive(blocks.of(placement.rankOn(host, neighbour.rank())));
    }
    if (local.rank() == 0) {
      me.multicast(joinOnHost(host, blocks::of), createLeaderGroup(0).others());
    }
    SpanningTree tree = OrderedTree.knomial(local, 0, 2).toSpanningTree();
    for (int distance = 1; distance < placement.hosts(); distance++) {
      int source = Math.floorMod(host - distance, placement.hosts());
      Region received = joinOnHost(source, blocks::of);
      if (tree.isRoot()) {
        me.peer(getLeader(source, 0)).receive(received);
      }
      tree.broadcast(received, 0);
    }
  }

  /** Each leader gathers its host's rows of the block matrix, and scatters its host's columns. */
  public void allToAll() {
    Rank local = createHostGroup();
    if (local.rank() != 0) {
      local.peer(0).send(me.input());
      local.peer(0).receive(me.output());
      return;
    }
    List<Blocks> rows = new ArrayList<>();
    List<Blocks> columns = new ArrayList<>();
    for (int index = 0; index < local.size(); index++) {
      rows.add(me.scratchLike(me.inputBlocks()));
      columns.add(me.scratchLike(me.outputBlocks()));
      if (index == 0) {
        me.copy(me.input(), rows.getFirst().all());
      } else {
        local.peer(index).receive(rows.getLast().all());
      }
    }
    Rank leaders = createLeaderGroup(0);
    for (Peer other : leaders.others()) {
      other.send(joinTile(other.rank(), rows));
    }
    for (int source = 0; source < placement.hosts(); source++) {
      Region tile = joinTransposedTile(source, columns);
      if (source == host) {
        me.copy(joinTile(host, rows), tile);
      } else {
        leaders.peer(source).receive(tile);
      }
    }
    local.others().forEach(neighbour -> neighbour.send(columns.get(neighbour.rank()).all()));
    me.copy(columns.getFirst().all(), me.output());
  }

  /**
   * Keeps the canonical tree: each of its largest subtrees within one host has a leader, which
   * reduces the subtree's vectors, and later the blocks of the subtree's ranks.
   */
  public void reduceScatter(Blocks blocks) {
    List<Subtree> subtrees = new ArrayList<>();
    addSubtrees(0, me.size(), subtrees);
    Subtree own = subtrees.stream().filter(s -> me.rank() < s.end).findFirst().orElseThrow();
    if (me.rank() != own.first) {
      me.peer(own.first).send(blocks.all());
      me.peer(own.first).receive(blocks.at(0));
      return;
    }
    me.copy(LinearPatterns.reduceSubtree(me, own.first, own.end, blocks.all()), blocks.all());
    for (Subtree other : subtrees) {
      if (other.first != own.first) {
        me.peer(other.first).send(other.getBlocks(blocks));
      }
    }
    Region result = own.getBlocks(blocks);
    me.copy(LinearPatterns.reduceSubtree(me, 0, me.size(), result, this::isOnOneHost), result);
    for (int rank = own.first + 1; rank < own.end; rank++) {
      me.peer(rank).send(blocks.of(rank));
    }
  }

  /** The ranks from {@code first} (inclusive) to {@code end} (exclusive). */
  private record Subtree(int first, int end) {
    Region getBlocks(Blocks blocks) {
      return blocks.range(first, end - first);
    }
  }

  private void addSubtrees(int first, int end, List<Subtree> subtrees) {
    if (isOnOneHost(first, end)) {
      subtrees.add(new Subtree(first, end));
    } else {
      int middle = CanonicalTree.split(me.call().collective(), me.size(), first, end);
      addSubtrees(first, middle, subtrees);
      addSubtrees(middle, end, subtrees);
    }
  }

  private boolean isOnOneHost(int first, int end) {
    return IntStream.range(first, end)
        .allMatch(r -> placement.hostOf(r) == placement.hostOf(first));
  }

  private int getLeader(int anyHost, int root) {
    return anyHost == placement.hostOf(root) ? root : placement.rankOn(anyHost, 0);
  }

  /** The blocks that this host sends to {@code destination}, by source and then by destination. */
  private Region joinTile(int destination, List<Blocks> rows) {
    return Region.join(rows.stream().map(row -> joinOnHost(destination, row::of)).toList());
  }

  /** Where the blocks from {@code source} belong, in the order of {@link #joinTile}. */
  private Region joinTransposedTile(int source, List<Blocks> columns) {
    return joinOnHost(
        source, rank -> Region.join(columns.stream().map(column -> column.of(rank)).toList()));
  }

  private Region joinOnHost(int anyHost, IntFunction<Region> regionOfRank) {
    return Region.join(
        IntStream.range(0, placement.ranksOn(anyHost))
            .mapToObj(index -> regionOfRank.apply(placement.rankOn(anyHost, index)))
            .toList());
  }
}
