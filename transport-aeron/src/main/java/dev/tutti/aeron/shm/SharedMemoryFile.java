package dev.tutti.aeron.shm;

import static dev.tutti.shaded.agrona.BitUtil.CACHE_LINE_LENGTH;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.tutti.shaded.agrona.BitUtil;
import dev.tutti.shaded.agrona.CloseHelper;
import dev.tutti.shaded.agrona.SystemUtil;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.invoke.MethodHandle;
import java.nio.channels.FileChannel.MapMode;
import java.nio.file.Path;

/**
 * A sparse file with a region for each rank of a host, which only that rank can write, followed by
 * the pooled frame buffers, which all can write. It is fully mapped at start-up, and can then be
 * unlinked.
 */
public final class SharedMemoryFile implements AutoCloseable {
  /** A region grows by multiples of this, which is also a multiple of any page size. */
  static final int GRANULE_BYTES = 64 << 10;

  /** Two cache lines, so that adjacent-line prefetching causes no false sharing between entries. */
  static final int ENTRY_BYTES = 2 * CACHE_LINE_LENGTH;

  public static final int FRAME_BUFFER_BYTES = GRANULE_BYTES;
  public static final int FRAME_BUFFERS_PER_RANK = 16;
  public static final int NO_FRAME_BUFFER = -1;

  private static final long POOL_BYTES_PER_RANK =
      (long) FRAME_BUFFERS_PER_RANK * FRAME_BUFFER_BYTES;

  /** Address space only: pages are committed when they are allocated. */
  private static final long MAX_FILE_BYTES = 256L << 30;

  private static final byte[] ZEROS = new byte[GRANULE_BYTES];

  private final RandomAccessFile file;
  private final File fileSystem;
  private final long reservedBytes;
  private final long regionBytes;
  private final int index;
  private final int regionCount;
  private final Arena arena = Arena.ofShared();
  private final long regionsAddress;
  private final long localRegionAddress;
  private final long poolAddress;

  /** Maps the file for the rank that has region {@code index}. */
  SharedMemoryFile(Path path, int index, int regionCount, Path fileSystem, long reservedBytes)
      throws IOException {
    this.file = new RandomAccessFile(path.toFile(), "rw");
    this.fileSystem = fileSystem.toFile();
    this.reservedBytes = reservedBytes;
    this.index = index;
    this.regionCount = regionCount;
    try {
      regionBytes = file.length() / regionCount - POOL_BYTES_PER_RANK;
      if (regionBytes <= 0) {
        throw new IOException("no regions");
      }
      regionsAddress = mapRange(MapMode.READ_ONLY, 0, regionCount * regionBytes);
      localRegionAddress = mapRange(MapMode.READ_WRITE, index * regionBytes, regionBytes);
      poolAddress =
          mapRange(
              MapMode.READ_WRITE, regionCount * regionBytes, regionCount * POOL_BYTES_PER_RANK);
    } catch (IOException e) {
      close();
      throw e;
    }
  }

  private long mapRange(MapMode mode, long offset, long byteCount) throws IOException {
    return file.getChannel().map(mode, offset, byteCount, arena).address();
  }

  /** Leaves the file empty if it cannot be extended, in which case nothing is shared. */
  public static void create(Path path, int regionCount) throws IOException {
    try (var file = new RandomAccessFile(path.toFile(), "rw")) {
      long regionBytes =
          Math.min(path.toFile().getTotalSpace(), MAX_FILE_BYTES / regionCount) & -GRANULE_BYTES;
      try {
        file.setLength(regionCount * (regionBytes + POOL_BYTES_PER_RANK));
        for (int index = 0; index < regionCount; index++) {
          file.seek(index * regionBytes);
          file.write(new byte[computeHeaderBytes(regionCount)]);
        }
      } catch (IOException e) {
        file.setLength(0);
      }
    }
  }

  /** A region starts with an entry for its owner, and one for each other rank. */
  static int computeHeaderBytes(int regionCount) {
    return BitUtil.align((1 + regionCount) * ENTRY_BYTES, 4096);
  }

  long getReadableRegionAddress(int index) {
    return regionsAddress + index * regionBytes;
  }

  long getLocalRegionAddress() {
    return localRegionAddress;
  }

  /** Commits the pages of a range of this rank's region, and returns false if space is short. */
  boolean commitPages(long from, long to) {
    return writeZeros(index * regionBytes + from, to - from);
  }

  /** Returns the pages of a part of this rank's region to the system, if the system can do that. */
  boolean releasePages(long from, long to) {
    return SystemUtil.isLinux() && MadviseBinding.removePages(localRegionAddress + from, to - from);
  }

  long getRegionBytes() {
    return regionBytes;
  }

  /**
   * Commits one of this rank's frame buffers, and returns its index or {@link #NO_FRAME_BUFFER}.
   */
  int allocateFrameBuffer(int localIndex) {
    int bufferIndex = index * FRAME_BUFFERS_PER_RANK + localIndex;
    long offset = regionCount * regionBytes + (long) bufferIndex * FRAME_BUFFER_BYTES;
    return writeZeros(offset, FRAME_BUFFER_BYTES) ? bufferIndex : NO_FRAME_BUFFER;
  }

  /** Returns 0 if {@code bufferIndex} is out of range. */
  long getFrameBufferAddress(long bufferIndex) {
    return bufferIndex >= 0 && bufferIndex < (long) regionCount * FRAME_BUFFERS_PER_RANK
        ? poolAddress + bufferIndex * FRAME_BUFFER_BYTES
        : 0;
  }

  /** If the file system is full, a write fails cleanly, whereas touching a mapped page crashes. */
  private boolean writeZeros(long offset, long byteCount) {
    if (byteCount > getSpareBytes()) {
      return false;
    }
    try {
      file.seek(offset);
      for (long remaining = byteCount; remaining > 0; remaining -= ZEROS.length) {
        file.write(ZEROS, 0, (int) Math.min(remaining, ZEROS.length));
      }
      return true;
    } catch (IOException e) {
      return false;
    }
  }

  long getSpareBytes() {
    return fileSystem.getUsableSpace() - reservedBytes;
  }

  @Override
  public void close() {
    arena.close();
    CloseHelper.quietClose(file);
  }

  /** A holder class, since linking takes tens of milliseconds and needs a libc. */
  private static final class MadviseBinding {
    private static final int MADV_REMOVE = 9;
    private static final MethodHandle MADVISE =
        Linker.nativeLinker()
            .downcallHandle(
                Linker.nativeLinker().defaultLookup().findOrThrow("madvise"),
                FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_LONG, JAVA_INT));

    static boolean removePages(long address, long byteCount) {
      try {
        return (int) MADVISE.invokeExact(address, byteCount, MADV_REMOVE) == 0;
      } catch (Throwable e) {
        throw new AssertionError("madvise threw", e);
      }
    }
  }
}
