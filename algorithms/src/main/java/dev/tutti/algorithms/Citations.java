package dev.tutti.algorithms;

/** The sources that several algorithms cite. */
final class Citations {
  static final String FOLKLORE = "folklore";
  static final String MPICH = "MPICH";
  static final String MPICH_TSP = "MPICH's TSP collectives";
  static final String MPICH_SMP = "MPICH's SMP collectives";
  static final String OPEN_MPI = "Open MPI's basic module";
  static final String SIMGRID = "SimGrid's default selector";

  /** Arcane is CEA's C++ framework for parallel simulations on unstructured meshes. */
  static final String ARCANE = "the Arcane framework";

  static final String THAKUR = "Thakur, Rabenseifner and Gropp, 2005";
  static final String RABENSEIFNER = "Rabenseifner, 2004";
  static final String BRUCK = "Bruck, Ho, Kipnis, Upfal and Weathersby, 1997";
  static final String TWO_TREES = "Sanders, Speck and Träff, 2009";
  static final String CIRCULANT = "Träff, 2024";
  static final String RING = "Patarasuk and Yuan, 2009";

  private Citations() {}
}
