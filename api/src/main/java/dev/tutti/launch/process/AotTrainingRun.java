package dev.tutti.launch.process;

import dev.tutti.Communicator;
import dev.tutti.Grid;
import dev.tutti.Job;
import dev.tutti.data.Layout;
import dev.tutti.data.Op;
import dev.tutti.data.Span;
import dev.tutti.launch.rendezvous.DefaultRendezvous;
import dev.tutti.launch.rendezvous.RendezvousEndpoint;
import dev.tutti.launch.rendezvous.SocketExchange;
import dev.tutti.launch.rendezvous.UnixSocketEndpoint;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** A small job from which the JVM's AOT cache records the classes that a rank loads at start-up. */
public final class AotTrainingRun {
  private static final int RANK_COUNT = 2;

  private AotTrainingRun() {}

  public static void main(String[] args) {
    var endpoint = UnixSocketEndpoint.forJobName("aot-training " + ProcessHandle.current().pid());
    var otherRank = CompletableFuture.runAsync(() -> runRank(1, endpoint));
    runRank(0, endpoint);
    otherRank.join();
  }

  private static void runRank(int rank, RendezvousEndpoint endpoint) {
    var exchange = new SocketExchange(endpoint, rank, RANK_COUNT, Duration.ofSeconds(30));
    var rendezvous = new DefaultRendezvous(rank, RANK_COUNT, exchange, true, null);
    Job.run(rendezvous, AotTrainingRun::runCollectives);
    Job.runElastic(rendezvous, (_, _) -> {});
  }

  private static void runCollectives(Communicator world) {
    Span local = Span.of(new double[1_000]);
    Span all = Span.of(new double[1_000 * RANK_COUNT]);
    world.barrier().join();
    world.allReduce(1.0, Op.SUM).join();
    world.allReduce(local, Op.MAX).join();
    world.broadcast(local, 0).join();
    world.gather(local, all, 0).join();
    world.allGather(local, all).join();
    world.reduce(local, Span.of(new double[1_000]), Op.SUM, 0).join();
    world.allReduce(Span.of(new float[100_000]), Op.SUM).join();
    Layout blocks = Layout.of(new int[] {1_000, 1_000});
    world.allGather(local, all, blocks).join();
    world.allToAll(all, blocks, Span.of(new double[1_000 * RANK_COUNT]), blocks).join();
    var sent = world.send(local, 1 - world.rank(), 0);
    world.receive(all, 1 - world.rank(), 0).thenCompose(_ -> sent).join();
    Grid grid = Grid.of(8, 8, 8);
    var field = new double[grid.block(world.rank(), RANK_COUNT).size()];
    world.halo(grid).join().synchronize(Span.of(field)).join();
    world.duplicate().join().plans().allToAll(all, all).run();
  }
}
