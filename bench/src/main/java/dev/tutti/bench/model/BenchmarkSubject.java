package dev.tutti.bench.model;

import java.util.List;

/** A library that is measured. The names of the constants are part of the CSV format. */
public enum BenchmarkSubject {
  TUTTI("Tutti"),
  OPENMPI("Open MPI"),
  MPICH("MPICH"),
  INTELMPI("Intel MPI"),
  MPICH_TSP("MPICH TSP"),
  MPJ("MPJ Express");

  /** The peers of every comparison. */
  public static final List<BenchmarkSubject> MPI_LIBRARIES = List.of(OPENMPI, MPICH, INTELMPI);

  public final String title;

  BenchmarkSubject(String title) {
    this.title = title;
  }
}
