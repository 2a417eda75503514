package org.example.app;

import dev.tutti.Codec;
import dev.tutti.Job;
import dev.tutti.data.Datatype;
import dev.tutti.data.Op;
import dev.tutti.data.Span;
import java.lang.foreign.Arena;
import java.lang.foreign.ValueLayout;
import java.nio.file.Path;

/** Runs two ranks, and draws one of their calls in the file that the first argument names. */
public final class Main {
  record Greeting(int rank, String text) {}

  public static void main(String[] args) {
    Job.run(
        2,
        world -> {
          Span ones = world.allocate(Datatype.INT8, 1 << 22, Arena.ofAuto());
          ones.segment().fill((byte) 1);
          var plan = world.plans().allReduce(ones, Op.SUM);
          plan.run();
          var greetings =
              world
                  .allGather(new Greeting(world.rank(), "hello"), Codec.ofRecord(Greeting.class))
                  .join();
          var picture = plan.picture().join();
          if (world.rank() == 0) {
            picture.write(Path.of(args[0]));
            IO.println(ones.segment().get(ValueLayout.JAVA_BYTE, 0) + " " + greetings.getLast());
          }
        });
  }
}
