import dev.tutti.*;
import dev.tutti.data.*;

/** Hangs, because the last rank sends with the wrong tag. See docs/debugging.md. */
void main() {
  Job.run(world -> {
    // A timer could still make a call, so Tutti cannot prove that the job is deadlocked.
    var reporter =
        Executors.newSingleThreadScheduledExecutor(Thread.ofPlatform().daemon().factory());
    reporter.scheduleAtFixedRate(() -> IO.println("Still running."), 1, 1, TimeUnit.MINUTES);

    int next = (world.rank() + 1) % world.size();
    int previous = (world.rank() + world.size() - 1) % world.size();
    double[] outgoing = {world.rank()};
    double[] incoming = new double[1];
    world.barrier().join();
    var sent = world.send(Span.of(outgoing), next, world.rank() + 1);
    world.receive(Span.of(incoming), previous, world.rank()).join();
    sent.join();
    world.allReduce(Span.of(incoming), Op.SUM).join();
  });
}
