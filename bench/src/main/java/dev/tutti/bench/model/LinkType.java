package dev.tutti.bench.model;

/** A transport, with its name in Tutti and in the {@code peers} script. */
public enum LinkType {
  SHARED_MEMORY("ipc", "shm"),
  /** Tutti's ranks are threads of one JVM, and those of MPI are processes. */
  SHARED_JVM("ipc", "shm"),
  LOOPBACK("udp", "tcp"),
  /** On the loopback interface too, but with TCP streams for large messages, as between hosts. */
  NETWORK("network", "tcp");

  public final String tuttiName;
  public final String mpiName;

  LinkType(String tuttiName, String mpiName) {
    this.tuttiName = tuttiName;
    this.mpiName = mpiName;
  }
}
