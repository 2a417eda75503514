import dev.tutti.*;
import dev.tutti.data.*;

/** Fails, because only rank 0 takes the branch with the broadcast. See docs/debugging.md. */
void main() {
  Job.run(world -> {
    double[] residual = {1};
    for (int step = 0; step < 5; step++) {
      if (world.rank() == 0 && step == 3) {
        world.broadcast(Span.of(new int[] {step}), 0).join();
      }
      world.allReduce(Span.of(residual), Op.MAX).join();
    }
  });
}
