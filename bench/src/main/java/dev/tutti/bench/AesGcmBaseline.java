package dev.tutti.bench;

import dev.tutti.aeron.crypto.JobKeys;
import dev.tutti.aeron.crypto.KeyPurpose;
import dev.tutti.aeron.crypto.Opener;
import dev.tutti.aeron.crypto.Sealer;

/** Prints the nanoseconds in which one core encrypts and decrypts a byte that is in its cache. */
public final class AesGcmBaseline {
  private static final int RECORD_BYTES = 16 << 10;
  private static final int RECORDS_PER_BATCH = 500;

  /** A count, not a duration: the JVM uses AES instructions only after thousands of calls. */
  private static final int BATCH_COUNT = 100;

  private AesGcmBaseline() {}

  public static void main(String[] args) {
    byte[] secret = JobKeys.generateRandomBytes(JobKeys.SECRET_BYTES);
    Sealer sealer = new JobKeys(0, secret, true).createSealer(1, KeyPurpose.STREAM);
    Opener opener = new JobKeys(1, secret, true).createOpener(0, KeyPurpose.STREAM);
    byte[] record = new byte[RECORD_BYTES + Sealer.TAG_BYTES];
    long minBatchNs = Long.MAX_VALUE;
    for (int batch = 0; batch < BATCH_COUNT; batch++) {
      long startNs = System.nanoTime();
      for (int i = 0; i < RECORDS_PER_BATCH; i++) {
        long counter = sealer.getNextCounter();
        int length = sealer.seal(record, 0, RECORD_BYTES, record, 0);
        if (opener.open(counter, record, 0, length, record, 0) != RECORD_BYTES) {
          throw new IllegalStateException("The record was rejected: counter=" + counter);
        }
      }
      minBatchNs = Math.min(minBatchNs, System.nanoTime() - startNs);
    }
    IO.println((double) minBatchNs / RECORDS_PER_BATCH / RECORD_BYTES);
  }
}
