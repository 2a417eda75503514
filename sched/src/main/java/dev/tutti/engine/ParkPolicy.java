package dev.tutti.engine;

import java.util.concurrent.locks.LockSupport;

/**
 * Parks for a fraction of the time already spent idle, which bounds the relative delay that parking
 * adds. Agrona's back-off doubles its park time instead, and so can double a wait.
 */
record ParkPolicy(int idleTimeDivisor, long minParkNs, long maxParkNs) {
  void park(long idleNs) {
    LockSupport.parkNanos(Math.clamp(idleNs / idleTimeDivisor, minParkNs, maxParkNs));
  }
}
