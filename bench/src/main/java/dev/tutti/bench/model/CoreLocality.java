package dev.tutti.bench.model;

import java.util.Locale;

/** The distance between two cores. A hypervisor can change it at any time. */
public enum CoreLocality {
  /** Two threads of one core, which exchange a cache line in about 0.03 µs. */
  SIBLINGS,
  /** Cores that share a cache: about 0.06 µs. */
  NEAR,
  /** Cores that share no cache: about 0.25 µs. */
  FAR,
  /** For a case during which the locality kept changing, so that its ratio is less reliable. */
  MIXED,
  /** For measurements that do not depend on the locality. */
  ANY;

  private static final double MAX_SIBLINGS_MICROS = 0.043;
  private static final double MAX_NEAR_MICROS = 0.14;

  /** Classifies the time in which two cores exchange a cache line. */
  public static CoreLocality classifyLatency(double latencyMicros) {
    return latencyMicros < MAX_SIBLINGS_MICROS
        ? SIBLINGS
        : latencyMicros < MAX_NEAR_MICROS ? NEAR : FAR;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
