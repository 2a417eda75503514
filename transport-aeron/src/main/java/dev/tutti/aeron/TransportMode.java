package dev.tutti.aeron;

/** Selects the media that carry messages between two ranks. */
public enum TransportMode {
  /** IPC within a host. Between hosts, UDP for frames and TCP streams for large payloads. */
  AUTO,
  /** IPC only: a job that spans hosts is rejected. */
  IPC,
  /** UDP only, as if each rank had a host to itself. */
  UDP,
  /** UDP and TCP streams, as if each rank had a host to itself. */
  NETWORK;

  /** Whether ranks on the same host communicate as if they were on different hosts. */
  public boolean isolatesRanks() {
    return this == UDP || this == NETWORK;
  }

  boolean usesStreams() {
    return this == AUTO || this == NETWORK;
  }
}
