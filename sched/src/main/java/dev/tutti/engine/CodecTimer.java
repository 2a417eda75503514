package dev.tutti.engine;

/** Times the encoding and decoding that a call does outside its operations, for its statistics. */
public interface CodecTimer {
  /** Reads no clock. */
  CodecTimer OFF = new CodecTimer() {};

  /** Returns the {@code startNs} that the other methods take. */
  default long start() {
    return 0;
  }

  default void recordEncoding(long startNs) {}

  default void recordDecoding(long startNs) {}
}
