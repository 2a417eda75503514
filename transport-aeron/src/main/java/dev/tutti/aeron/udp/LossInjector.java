package dev.tutti.aeron.udp;

import java.util.concurrent.ThreadLocalRandom;

/** Drops a random fraction of the incoming datagrams, for tests. */
record LossInjector(double rate) {
  /** Whether to drop the datagram just read. */
  boolean shouldDrop() {
    return rate > 0 && ThreadLocalRandom.current().nextDouble() < rate;
  }
}
