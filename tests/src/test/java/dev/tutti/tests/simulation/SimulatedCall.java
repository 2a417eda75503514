package dev.tutti.tests.simulation;

import dev.tutti.Communicator;
import dev.tutti.tests.reference.SpanFactory;
import java.util.concurrent.CompletableFuture;

/** A call in a simulated program, which every rank of a communicator makes. */
interface SimulatedCall {
  /** Starts the call. The future fails with an {@link AssertionError} if the result is wrong. */
  CompletableFuture<?> start(Communicator communicator, SpanFactory storage);
}
