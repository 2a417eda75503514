package dev.tutti.trace;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;

/**
 * One rank's records in a fixed-size mapped file, which survives if the process is killed. The file
 * has two pages. When one is full the other is overwritten, so the latest records are kept. Values
 * are in native byte order. Not thread-safe: the engine's lock serializes the writers.
 */
final class TraceLog {
  static final int MAGIC = 0x54755472;
  static final int VERSION = 2;

  // The header. The end position of page n's records is stored at pageEndOffset(n).
  static final int MAGIC_OFFSET = 0;
  static final int VERSION_OFFSET = 4;
  static final int RANK_COUNT_OFFSET = 8;
  static final int CLOSED_OFFSET = 12;
  static final int EPOCH_OFFSET = 16;
  static final int PAGE_NUMBER_OFFSET = 24;
  static final int OPERATION_COUNT_OFFSET = 32;
  private static final int PAGE_ENDS_OFFSET = 40;
  static final int HEADER_BYTES = 64;

  // The first byte of each record. TraceLogWriter defines the fields that follow.
  static final byte DEFINITION = 1;
  static final byte START = 2;
  static final byte STEP_START = 3;
  static final byte STEP_END = 4;
  static final byte END = 5;
  static final byte FAILURE = 6;
  static final byte CANCELLATION = 7;
  static final byte CALL_SITE = 8;
  static final byte FAILURE_MESSAGE = 9;
  static final byte PROBED_RANK = 10;

  // The flag of a DEFINITION record.
  static final byte COLLECTIVE = 0;
  static final byte POINT_TO_POINT = 1;
  static final byte COLLECTIVE_WITHOUT_STEPS = 2;

  private static final VarHandle INT =
      MethodHandles.byteBufferViewVarHandle(int[].class, ByteOrder.nativeOrder());
  private static final VarHandle LONG =
      MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.nativeOrder());

  private final MappedByteBuffer buffer;
  private final int rankCount;
  private long page = -1;
  private int limit;

  TraceLog(Path file, int rankCount, String host) throws IOException {
    this.rankCount = rankCount;
    byte[] hostName = host.getBytes(UTF_8);
    int fileBytes = hostOffset(rankCount) + hostName.length;
    Files.deleteIfExists(file);
    try (var channel = FileChannel.open(file, CREATE_NEW, READ, WRITE)) {
      // On a full disk, a write to a hole in a mapped file would crash the process.
      for (var zeros = ByteBuffer.allocate(fileBytes); zeros.hasRemaining(); ) {
        channel.write(zeros);
      }
      buffer = channel.map(FileChannel.MapMode.READ_WRITE, 0, fileBytes);
    }
    buffer.order(ByteOrder.nativeOrder());
    buffer.put(hostOffset(rankCount), hostName);
    buffer.putInt(VERSION_OFFSET, VERSION).putInt(RANK_COUNT_OFFSET, rankCount);
    buffer.putLong(EPOCH_OFFSET, epochNanos(Instant.now()) - System.nanoTime());
    rotatePage();
    INT.setRelease(buffer, MAGIC_OFFSET, MAGIC);
  }

  static long epochNanos(Instant instant) {
    return ChronoUnit.NANOS.between(Instant.EPOCH, instant);
  }

  /** Shrinks as {@code rankCount} grows, so that the assembled trace stays small enough to open. */
  private static int pageBytes(int rankCount) {
    return Math.clamp((8 << 20) / Math.max(1, rankCount), 256 << 10, 2 << 20);
  }

  static int pageStart(long page, int rankCount) {
    return HEADER_BYTES + (int) (page & 1) * pageBytes(rankCount);
  }

  /** The host's name takes the rest of the file, after the pages. */
  static int hostOffset(int rankCount) {
    return HEADER_BYTES + 2 * pageBytes(rankCount);
  }

  static int pageEndOffset(long page) {
    return PAGE_ENDS_OFFSET + (int) (page & 1) * Long.BYTES;
  }

  /** Returns the buffer, positioned for the next record. Readers see it after {@link #commit}. */
  ByteBuffer tail() {
    return buffer;
  }

  void commit() {
    LONG.setRelease(buffer, pageEndOffset(page), (long) buffer.position());
  }

  boolean hasCapacity(long byteCount) {
    return buffer.position() + byteCount <= limit;
  }

  boolean fitsInPage(long byteCount) {
    return byteCount <= pageBytes(rankCount);
  }

  void rotatePage() {
    buffer.position(pageStart(++page, rankCount));
    limit = buffer.position() + pageBytes(rankCount);
    commit();
    LONG.setRelease(buffer, PAGE_NUMBER_OFFSET, page);
  }

  /** Stores the number of operations started, from which a reader computes how many were lost. */
  void setOperationCount(long operationCount) {
    buffer.putLong(OPERATION_COUNT_OFFSET, operationCount);
  }

  /** Returns whether the rank has closed its log; false if {@code file} does not exist. */
  static boolean isClosed(Path file) throws IOException {
    try (var in = Files.newInputStream(file)) {
      byte[] header = in.readNBytes(HEADER_BYTES);
      return header.length == HEADER_BYTES && header[CLOSED_OFFSET] != 0;
    } catch (NoSuchFileException _) {
      return false;
    }
  }

  void close() {
    VarHandle.releaseFence();
    buffer.put(CLOSED_OFFSET, (byte) 1);
    VarHandle.fullFence();
    // On a network file system, other hosts see only what has been written back.
    buffer.force();
  }
}
