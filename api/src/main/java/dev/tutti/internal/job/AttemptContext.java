package dev.tutti.internal.job;

import dev.tutti.engine.Engine;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;

/**
 * What a {@link JobRank} needs as one attempt of an elastic job.
 *
 * @param currentEngine shared by all attempts; each sets it when its engine starts
 * @param jobNumber shared by all attempts, so that one trace holds them all
 */
record AttemptContext(int index, AtomicReference<Engine> currentEngine, AtomicInteger jobNumber) {}
