// Particles drift around a ring whose arcs belong to the ranks. After each step a route sends every
// particle to the rank that owns its position, and returns an acknowledgement. A particle lists the
// zones that it has visited, so the encoded sizes vary.
//
//   ./tutti run -n 4 examples/Particles.java

import dev.tutti.*;
import dev.tutti.data.*;

static final int PARTICLE_COUNT = 2000;
static final int STEPS = 25;
static final int ZONE_COUNT = 10;

record Particle(int id, double position, double speed, List<Integer> zones) {
  static Particle create(int id) {
    var random = new SplittableRandom(id);
    return new Particle(id, random.nextDouble(), random.nextDouble(0.1), List.of());
  }

  Particle advance() {
    double next = (position + speed) % 1;
    var visited = new ArrayList<>(zones);
    int zone = (int) (next * ZONE_COUNT);
    if (visited.isEmpty() || visited.getLast() != zone) visited.add(zone);
    return new Particle(id, next, speed, visited);
  }

  int getOwner(int rankCount) {
    return (int) (position * rankCount);
  }
}

static final Codec<Particle> CODEC = Codec.ofRecord(Particle.class);

void main() {
  Job.run(world -> {
    List<Particle> local =
        IntStream.range(0, PARTICLE_COUNT)
            .filter(id -> id % world.size() == world.rank())
            .mapToObj(Particle::create)
            .toList();
    for (int step = 0; step < STEPS; step++) {
      local = migrate(world, local.stream().map(Particle::advance).toList());
    }

    List<Particle> all = gatherParticles(world, local);
    if (world.rank() == 0) {
      if (!all.equals(simulateSerially())) throw new AssertionError("the serial run differs");
      IO.println(
          "All %d particles made their %d steps on %d ranks, exactly as in a serial run."
              .formatted(all.size(), STEPS, world.size()));
    }
  });
}

static List<Particle> migrate(Communicator world, List<Particle> outgoing) {
  int[] targets = outgoing.stream().mapToInt(particle -> particle.getOwner(world.size())).toArray();
  Route route = world.route(targets).join();
  List<Particle> incoming = route.toTargets(outgoing, CODEC).join();

  int[] ids = incoming.stream().mapToInt(Particle::id).toArray();
  int[] acknowledgedIds = new int[route.sentCount()];
  route.fromTargets(Span.of(ids), Span.of(acknowledgedIds)).join();

  if (!Arrays.equals(acknowledgedIds, outgoing.stream().mapToInt(Particle::id).toArray())) {
    throw new AssertionError("a particle was not acknowledged");
  }
  if (incoming.stream().anyMatch(particle -> particle.getOwner(world.size()) != world.rank())) {
    throw new AssertionError("a particle is on the wrong rank");
  }
  return incoming;
}

/** Returns all particles, sorted by id, on rank 0. */
static List<Particle> gatherParticles(Communicator world, List<Particle> local) {
  Route toRankZero = world.route(new int[local.size()]).join();
  return toRankZero.toTargets(local, CODEC).join().stream()
      .sorted(Comparator.comparingInt(Particle::id))
      .toList();
}

static List<Particle> simulateSerially() {
  Stream<Particle> particles = IntStream.range(0, PARTICLE_COUNT).mapToObj(Particle::create);
  for (int step = 0; step < STEPS; step++) particles = particles.map(Particle::advance);
  return particles.toList();
}
