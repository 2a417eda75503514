package dev.tutti.bench.views;

import dev.tutti.Communicator;
import dev.tutti.cli.measure.workload.Workload;
import dev.tutti.data.Span;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Sends faces of an array to the adjacent ranks of a ring, into their opposite ghost layers. */
final class FacesWorkload implements Workload {
  @SuppressWarnings("ArrayRecordComponent") // Buffers, which are never compared.
  private record Transfer(
      ArrayBox face,
      int target,
      double[] sendBuffer,
      ArrayBox ghosts,
      int source,
      double[] receiveBuffer) {}

  private final Communicator world;
  private final boolean usesViews;
  private final List<Transfer> transfers = new ArrayList<>();

  private FacesWorkload(Communicator world, boolean usesViews) {
    this.world = world;
    this.usesViews = usesViews;
  }

  /** The last column of a square matrix. */
  static FacesWorkload ofColumn(Communicator world, boolean usesViews, int side) {
    var workload = new FacesWorkload(world, usesViews);
    workload.addTransfer(new double[3 * (side + 2) * (side + 2)], new int[] {1, side, side}, 2, 1);
    return workload;
  }

  /** All six faces of a cube. */
  static FacesWorkload ofCube(Communicator world, boolean usesViews, int side) {
    var workload = new FacesWorkload(world, usesViews);
    double[] array = new double[(side + 2) * (side + 2) * (side + 2)];
    for (int axis = 0; axis < 3; axis++) {
      workload.addTransfer(array, new int[] {side, side, side}, axis, 1);
      workload.addTransfer(array, new int[] {side, side, side}, axis, -1);
    }
    return workload;
  }

  /** {@code array} has a ghost layer on every side of its {@code interior}. */
  private void addTransfer(double[] array, int[] interior, int axis, int direction) {
    int[] shape = {interior[0] + 2, interior[1] + 2, interior[2] + 2};
    int[] count = interior.clone();
    int[] face = {1, 1, 1};
    int[] ghosts = {1, 1, 1};
    count[axis] = 1;
    face[axis] = direction > 0 ? interior[axis] : 1;
    ghosts[axis] = direction > 0 ? 0 : interior[axis] + 1;
    int length = count[0] * count[1] * count[2];
    transfers.add(
        new Transfer(
            new ArrayBox(array, shape, face, count),
            Math.floorMod(world.rank() + direction, world.size()),
            new double[length],
            new ArrayBox(array, shape, ghosts, count),
            Math.floorMod(world.rank() - direction, world.size()),
            new double[length]));
  }

  @Override
  public void runIteration(long iteration) {
    List<CompletableFuture<?>> futures = new ArrayList<>(2 * transfers.size());
    for (int tag = 0; tag < transfers.size(); tag++) {
      Transfer transfer = transfers.get(tag);
      transfer.face.writeSamples((double) (iteration + world.rank()));
      Span target = usesViews ? transfer.ghosts.getView() : Span.of(transfer.receiveBuffer);
      futures.add(world.receive(target, transfer.source, tag));
    }
    for (int tag = 0; tag < transfers.size(); tag++) {
      Transfer transfer = transfers.get(tag);
      if (!usesViews) {
        transfer.face.pack(transfer.sendBuffer, 0);
      }
      Span source = usesViews ? transfer.face.getView() : Span.of(transfer.sendBuffer);
      futures.add(world.send(source, transfer.target, tag));
    }
    futures.forEach(CompletableFuture::join);
    for (Transfer transfer : transfers) {
      if (!usesViews) {
        transfer.ghosts.unpack(transfer.receiveBuffer, 0);
      }
      transfer.ghosts.checkSamples((double) (iteration + transfer.source));
    }
  }
}
