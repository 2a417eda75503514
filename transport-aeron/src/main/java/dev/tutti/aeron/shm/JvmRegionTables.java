package dev.tutti.aeron.shm;

import dev.tutti.transport.RegionTable;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * The {@link RegionTable}s of the ranks of one job that share this JVM and this class's loader.
 * They find each other by their host's {@link SharedMemoryFile}, before start-up ends.
 */
final class JvmRegionTables {
  private static final Map<Path, JvmRegionTables> JOBS_BY_FILE = new HashMap<>();

  private final Path file;
  private final AtomicReferenceArray<@Nullable RegionTable> tablesByRank;

  /** Guarded by {@link #JOBS_BY_FILE}. */
  private int referenceCount;

  private JvmRegionTables(Path file, int rankCount) {
    this.file = file;
    tablesByRank = new AtomicReferenceArray<>(rankCount);
  }

  /** Adds a table for {@code rank}. The caller must {@link #release} the result. */
  static JvmRegionTables register(Path file, int rank, int rankCount) {
    synchronized (JOBS_BY_FILE) {
      JvmRegionTables tables = JOBS_BY_FILE.get(file);
      if (tables == null) {
        tables = new JvmRegionTables(file, rankCount);
        JOBS_BY_FILE.put(file, tables);
      }
      tables.referenceCount++;
      tables.tablesByRank.set(rank, new RegionTable());
      return tables;
    }
  }

  @Nullable RegionTable getTable(int rank) {
    return tablesByRank.get(rank);
  }

  void release() {
    synchronized (JOBS_BY_FILE) {
      if (--referenceCount == 0) {
        JOBS_BY_FILE.remove(file);
      }
    }
  }
}
