package dev.tutti.bench.mesh;

import dev.tutti.Grid;
import dev.tutti.Halo.Neighbour;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** A mesh that is partitioned among ranks. */
public final class MeshDecomposition {
  private static final int UNUSED = -1;

  private final int[] owners;

  /** For each rank, the global vertex of each owned or ghost item. */
  private final int[][] verticesByRank;

  private MeshDecomposition(int[] owners, int[][] verticesByRank) {
    this.owners = owners;
    this.verticesByRank = verticesByRank;
  }

  /** A cube in padded blocks, with one layer of ghosts on their faces. */
  public static MeshDecomposition ofCube(int side, int rankCount) {
    int[] owners = new int[side * side * side];
    int[][] verticesByRank = new int[rankCount][];
    for (int rank = 0; rank < rankCount; rank++) {
      Grid.Block block = Grid.of(side, side, side).block(rank, rankCount);
      verticesByRank[rank] = new int[block.size()];
      for (int index = 0; index < block.size(); index++) {
        int vertex = 0;
        int outside = 0;
        for (int axis = 0; axis < 3; axis++) {
          int local = index / block.stride(axis) % (block.count(axis) + 2) - 1;
          int global = block.first(axis) + local;
          outside +=
              global < 0 || global >= side ? 2 : local < 0 || local >= block.count(axis) ? 1 : 0;
          vertex = vertex * side + global;
        }
        verticesByRank[rank][index] = outside > 1 ? UNUSED : vertex;
        if (outside == 0) {
          owners[vertex] = rank;
        }
      }
    }
    return new MeshDecomposition(owners, verticesByRank);
  }

  /**
   * An unweighted graph in METIS's format, in equal ranges of its vertex numbers. Ghosts are
   * interleaved with the owned items, in the graph's own order.
   */
  public static MeshDecomposition ofGraph(Path file, int rankCount) throws IOException {
    int[][] edges =
        Files.readAllLines(file).stream()
            .filter(line -> !line.startsWith("%"))
            .skip(1)
            .map(line ->
                Arrays.stream(line.split("\\s+"))
                    .filter(word -> !word.isEmpty())
                    .mapToInt(word -> Integer.parseInt(word) - 1)
                    .toArray())
            .toArray(int[][]::new);
    int[] owners =
        IntStream.range(0, edges.length)
            .map(vertex -> (int) ((long) vertex * rankCount / edges.length))
            .toArray();
    int[][] verticesByRank = new int[rankCount][];
    Arrays.setAll(
        verticesByRank,
        rank ->
            IntStream.range(0, edges.length)
                .filter(vertex ->
                    owners[vertex] == rank
                        || Arrays.stream(edges[vertex]).anyMatch(other -> owners[other] == rank))
                .toArray());
    return new MeshDecomposition(owners, verticesByRank);
  }

  /** Writes each rank's {@link HaloFile} to {@code filePrefix.RANK}. */
  public void writeHaloFiles(Path filePrefix) throws IOException {
    for (int rank = 0; rank < verticesByRank.length; rank++) {
      int[] indexByVertex = new int[owners.length];
      for (int index : findIndicesOwnedBy(rank, rank)) {
        indexByVertex[verticesByRank[rank][index]] = index;
      }
      List<Neighbour> neighbours = new ArrayList<>();
      for (int peer = 0; peer < verticesByRank.length; peer++) {
        int[] remoteVertices = verticesByRank[peer];
        int[] shared =
            Arrays.stream(findIndicesOwnedBy(rank, peer))
                .map(index -> indexByVertex[remoteVertices[index]])
                .toArray();
        if (peer != rank && shared.length > 0) {
          neighbours.add(new Neighbour(peer, shared, findIndicesOwnedBy(peer, rank)));
        }
      }
      new HaloFile(verticesByRank[rank].length, neighbours).write(filePrefix, rank);
    }
  }

  private int[] findIndicesOwnedBy(int owner, int holder) {
    int[] vertices = verticesByRank[holder];
    return IntStream.range(0, vertices.length)
        .filter(index -> vertices[index] != UNUSED && owners[vertices[index]] == owner)
        .toArray();
  }
}
