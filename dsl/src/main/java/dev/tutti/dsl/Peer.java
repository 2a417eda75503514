package dev.tutti.dsl;

/**
 * A communication partner, which may be this rank. The n-th send to a peer matches that peer's n-th
 * receive from this rank, and both must have the same size. A message to this rank is a copy.
 */
public final class Peer {
  private final Rank me;
  private final DagRecorder recorder;
  private final int rank;
  private final int communicatorRank;

  Peer(Rank me, DagRecorder recorder, int rank, int communicatorRank) {
    this.me = me;
    this.recorder = recorder;
    this.rank = rank;
    this.communicatorRank = communicatorRank;
  }

  /** Returns the peer's rank in the group of the {@link Rank} that created it. */
  public int rank() {
    return rank;
  }

  /** Sends the contents that {@code data} has at this point of the algorithm. */
  public Task send(Region data) {
    return recorder.send(communicatorRank, data);
  }

  /** Receives the peer's next message into {@code target}. */
  public Task receive(Region target) {
    return recorder.receive(communicatorRank, target);
  }

  /** Reduces a message into {@code accumulator}. The lower rank's operand is on the left. */
  public Task receiveAndReduce(Region accumulator) {
    return receiveAndReduce(accumulator, 0);
  }

  /** Reduces a message with the reducer at index {@code reducer}; a halo has one per field. */
  public Task receiveAndReduce(Region accumulator, int reducer) {
    Region message = me.scratchLike(accumulator);
    Task receive = receive(message);
    if (message.bytes() == 0) {
      return receive;
    }
    return receive.extendTo(
        rank < me.rank()
            ? me.reduce(message, accumulator, accumulator, reducer)
            : me.reduce(accumulator, message, accumulator, reducer));
  }

  /** Sends an empty message. */
  public Task signal() {
    return send(me.scratch(0));
  }

  /** Receives an empty message. */
  public Task awaitSignal() {
    return receive(me.scratch(0));
  }

  /** Returns the peer's rank in the whole communicator. */
  int communicatorRank() {
    return communicatorRank;
  }
}
