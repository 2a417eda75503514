package dev.tutti.bench.model;

/** What is measured between hosts. */
public enum HostsSubject {
  TUTTI_UNENCRYPTED("Tutti, off"),
  TUTTI_ENCRYPTED("Tutti, default"),
  OPENMPI("Open MPI"),
  MPICH("MPICH"),
  INTELMPI("Intel MPI");

  public final String label;

  HostsSubject(String label) {
    this.label = label;
  }

  public boolean isTutti() {
    return this == TUTTI_UNENCRYPTED || this == TUTTI_ENCRYPTED;
  }
}
