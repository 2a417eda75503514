// Point-to-point messages, object collectives and sparse exchanges. Every result is checked.
//
//   ./tutti run -n 4 examples/Messages.java

import static dev.tutti.Communicator.ANY;

import dev.tutti.*;
import dev.tutti.data.*;

static final int TAG = 7;

record Report(String author, List<Integer> squares) {
  static Report of(int rank) {
    return new Report("rank " + rank, IntStream.range(0, rank).mapToObj(n -> n * n).toList());
  }
}

void main() {
  Job.run(world -> {
    Statistics statistics = world.measure();
    exchangeSpans(world);
    exchangeObjects(world);
    exchangeWithNeighbours(world);
    exchangeListedGhosts(world);
    if (world.rank() == 0) {
      IO.println(statistics);
      IO.println("Every result was correct on " + world.size() + " ranks.");
    }
  });
}

static void exchangeSpans(Communicator world) {
  int next = (world.rank() + 1) % world.size();
  int[] message = IntStream.range(0, world.rank()).toArray();

  var sent = world.send(Span.of(message), next, TAG);
  Status status = world.probe(ANY, TAG).join();
  int[] buffer = new int[(int) status.count(Datatype.INT32)];
  world.receive(Span.of(buffer), status.source(), TAG).join();
  sent.join();

  check(Arrays.equals(buffer, IntStream.range(0, status.source()).toArray()));
}

static void exchangeObjects(Communicator world) {
  Codec<Report> codec = Codec.ofRecord(Report.class);
  List<Report> reports = world.allGather(Report.of(world.rank()), codec).join();
  String title = world.broadcast(world.rank() == 0 ? "Squares" : null, Codec.STRING, 0).join();

  check(reports.equals(IntStream.range(0, world.size()).mapToObj(Report::of).toList()));
  check(title.equals("Squares"));
}

/** Rank r sends r elements to ranks r - 1 and r + 1. */
static void exchangeWithNeighbours(Communicator world) {
  int[] peers =
      IntStream.of(world.rank() - 1, world.rank() + 1)
          .filter(peer -> peer >= 0 && peer < world.size())
          .toArray();
  Span[] outgoing = new Span[peers.length];
  Arrays.fill(outgoing, Span.of(new long[world.rank()]));

  List<Span> incoming = world.sparseAllToAll(peers, outgoing, Datatype.INT64).join();

  for (int n = 0; n < peers.length; n++) check(incoming.get(n).count() == peers[n]);
}

/** Ranks pair up. Each owns items 0 and 1, and has its partner's item 0 as the ghost 2. */
static void exchangeListedGhosts(Communicator world) {
  int partner = Math.min(world.rank() ^ 1, world.size() - 1);
  int[] shared = {0};
  int[] ghosts = {2};
  int[] colors = {world.rank(), -1, -1};
  double[] velocities = {1, 2, 3, 0, 0, 0, 0, 0, 0};

  Halo halo = world.halo(3, List.of(new Halo.Neighbour(partner, shared, ghosts))).join();
  Span vectors = Span.of(velocities).as(Datatype.FLOAT64.times(3));
  halo.synchronize(Span.of(colors), vectors).join();
  halo.accumulate(Op.SUM, vectors).join();

  check(colors[2] == partner);
  check(Arrays.equals(velocities, new double[] {2, 4, 6, 0, 0, 0, 1, 2, 3}));
}

static void check(boolean condition) {
  if (!condition) throw new AssertionError("incorrect result");
}
