package dev.tutti.internal.halo;

import dev.tutti.engine.call.CallSignature;
import dev.tutti.internal.call.CallCompiler;
import dev.tutti.internal.call.CompositeOperation;
import java.util.function.Consumer;

/**
 * A method of computing a halo's topology. Its constructor checks and copies this rank's arguments.
 * {@link #run} throws any later error before a phase that involves all ranks, so that the call
 * fails on all of them.
 */
public interface HaloSetup {
  CallSignature getSignature();

  void run(CompositeOperation<?> composite, CallCompiler compiler, Consumer<HaloTopology> then);
}
