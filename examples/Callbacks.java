import dev.tutti.*;
import dev.tutti.data.*;

/** Composes futures, and checks the results. */
void main() {
  Job.run(world -> {
    long size = world.size();

    var chained = world.barrier().thenCompose(_ -> world.allReduce(1L, Op.SUM));
    var direct = world.allReduce(100L, Op.SUM);
    check(chained.join() == size && direct.join() == 100 * size);

    int next = (world.rank() + 1) % world.size();
    long[] received = new long[1];
    var sent = world.send(Span.of(new long[] {2}), next, 0);
    var arrived = world.receive(Span.of(received), Communicator.ANY, 0);
    var total = Futures.allOf(sent, arrived).thenCompose(_ -> world.allReduce(received[0], Op.SUM));
    check(total.join() == 2 * size);

    Communicator other = world.duplicate().join();
    boolean mismatched = false;
    try {
      other.allReduce(Span.of(new int[1 + world.rank()]), Op.SUM).join();
    } catch (CompletionException e) {
      mismatched =
          e.getCause() instanceof TuttiException cause
              && cause.getKind() == TuttiException.Kind.MISMATCH;
    }
    check(mismatched || size == 1);
  });
}

void check(boolean condition) {
  if (!condition) throw new AssertionError("incorrect result");
}
