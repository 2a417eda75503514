package dev.tutti;

/**
 * Records the calls of {@link Communicator#startBatch} or {@link Communicator#planBatch}. It is
 * valid only inside the lambda that receives it, and on that lambda's thread. Its methods check
 * their arguments and return null; no memory is accessed before the lambda has returned.
 *
 * <p>The calls are independent, and run in no particular order. Several may read the same span, but
 * an output must not overlap a span of another call. Each result has the same bits as the call
 * alone.
 */
public interface Batch extends Collectives<Void> {}
