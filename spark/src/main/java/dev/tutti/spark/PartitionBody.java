package dev.tutti.spark;

import dev.tutti.Communicator;
import java.io.Serializable;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/**
 * The code that runs on each partition. Spark serializes it, with all that it captures.
 *
 * @param <T> the type of a row
 * @param <R> the type of a rank's result
 */
@FunctionalInterface
public interface PartitionBody<T, R extends @Nullable Object> extends Serializable {
  /**
   * Runs on the thread of a Spark task. An exception on one rank fails every rank.
   *
   * @param world has one rank for each partition, and is valid until this method returns
   * @param rows the rows of partition {@code world.rank()}, of which there may be none
   * @return the value to send to the driver, which may be null
   */
  R run(Communicator world, Iterator<T> rows) throws Exception;
}
