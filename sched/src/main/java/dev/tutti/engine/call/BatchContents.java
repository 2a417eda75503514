package dev.tutti.engine.call;

import java.util.List;

/** The calls of a batch, for finding the first in which it differs from a peer's. */
public interface BatchContents {
  /**
   * Returns a hash for each call, of all that this rank and {@code peer}, a rank of the
   * communicator, must agree on.
   */
  List<Long> computeDigests(int peer);

  /** Describes the call at {@code index}, with what only this rank and {@code peer} know of it. */
  String describeCall(int index, int peer);
}
