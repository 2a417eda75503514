package dev.tutti.internal.codec;

import dev.tutti.Codec;
import dev.tutti.TuttiException;
import dev.tutti.engine.CodecTimer;
import dev.tutti.engine.Engine;
import dev.tutti.internal.call.ArgumentChecks;
import dev.tutti.internal.call.CallIssuer;
import dev.tutti.memory.BufferAllocator;
import dev.tutti.memory.MemoryRegion;
import dev.tutti.shaded.agrona.UnsafeApi;
import java.nio.BufferUnderflowException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Encodes and decodes the objects of one call, and owns their buffers. Each object has a length
 * prefix, so any subset can be decoded, and a codec cannot read into the next object.
 *
 * <p>A derived codec's objects follow a {@link TypeDescriptor}, an entry whose length has its sign
 * bit set. A user's codec writes none and ignores any, so it can be paired with every other codec.
 *
 * <p>Not thread-safe. Any failure of the codec is thrown as a {@link TuttiException}.
 */
public final class ObjectSerializer<T> {
  private static final int LENGTH_BYTES = Long.BYTES;
  private static final long DESCRIPTOR_FLAG = Long.MIN_VALUE;

  private final Codec<T> codec;
  private final @Nullable TypeDescriptor descriptor;
  private final int localRank;
  private final IntUnaryOperator toJobRank;
  private final BufferAllocator allocator;
  private final CodecTimer timer;
  private final List<MemoryRegion> buffers = new ArrayList<>(4);
  private @Nullable CodecInput in;

  /** {@code toJobRank} maps a communicator rank to the job rank that error messages show. */
  ObjectSerializer(
      Codec<T> codec,
      BufferAllocator allocator,
      CodecTimer timer,
      int localRank,
      IntUnaryOperator toJobRank) {
    this.codec = codec;
    descriptor = codec instanceof DerivedCodec<T> derived ? derived.getDescriptor() : null;
    this.localRank = localRank;
    this.toJobRank = toJobRank;
    this.allocator = allocator;
    this.timer = timer;
  }

  /**
   * Creates the serializer of a call on {@code issuer}, whose statistics include the codec's time.
   */
  public static <T> ObjectSerializer<T> of(CallIssuer issuer, Codec<T> codec) {
    Engine engine = issuer.engine();
    return new ObjectSerializer<>(
        ArgumentChecks.requireNonNull(codec, "codec"),
        engine.bufferAllocator(),
        engine.createCodecTimer(issuer.context()),
        issuer.group().rank(),
        issuer.group()::jobRank);
  }

  public MemoryRegion encode(T value) {
    return encodeAll(Collections.singletonList(value), new long[2]);
  }

  /**
   * Encodes {@code values}, and stores in {@code offsets} the start of each object and the end of
   * the last. The bytes before the first object must start every message. If this throws, its
   * buffer is freed.
   */
  public MemoryRegion encodeAll(List<? extends T> values, long[] offsets) {
    long startNs = timer.start();
    var out = new CodecOutput(allocator);
    int index = 0;
    try {
      if (descriptor != null && !values.isEmpty()) {
        out.writeLong(DESCRIPTOR_FLAG | descriptor.getEncodedSize());
        descriptor.writeTo(out);
      }
      offsets[0] = out.writePosition();
      for (T value : values) {
        writeObject(out, value, index);
        offsets[++index] = out.writePosition();
      }
    } catch (RuntimeException | Error e) {
      allocator.free(out.detach());
      throw e;
    }
    buffers.add(out.detach());
    timer.recordEncoding(startNs);
    return buffers.getLast().slice(0, offsets[index]);
  }

  /**
   * Allocates a buffer of exactly {@code byteCount} bytes, which is valid until {@link #release}.
   */
  public MemoryRegion allocateBuffer(long byteCount) {
    buffers.add(allocator.allocate(byteCount));
    return buffers.getLast();
  }

  /** Decodes the single object in {@code memory}, which must be native. */
  public T decode(int sender, MemoryRegion memory) {
    List<T> values = decodeAll(sender, memory);
    if (values.size() != 1) {
      throw new TuttiException(
          "expected one object, but rank %d sent %d"
              .formatted(toJobRank.applyAsInt(sender), values.size()),
          null);
    }
    return values.getFirst();
  }

  /** Decodes all objects in {@code memory}, which must be native. They do not refer to it. */
  public List<T> decodeAll(int sender, MemoryRegion memory) {
    List<T> values = new ArrayList<>(1);
    long startNs = timer.start();
    if (in == null) {
      in = new CodecInput();
    }
    long firstObject = checkDescriptor(sender, memory);
    try {
      for (long position = firstObject; position < memory.bytes(); ) {
        long length = readLength(memory, position);
        in.wrap(memory.address() + position + LENGTH_BYTES, length);
        values.add(readObject(in, length, values.size()));
        position += LENGTH_BYTES + length;
      }
    } catch (TuttiException e) {
      throw new TuttiException(
          e.getMessage() + ", sent by rank " + toJobRank.applyAsInt(sender), e.getCause());
    } finally {
      in.invalidate();
    }
    timer.recordDecoding(startNs);
    return values;
  }

  /** Frees all buffers. No operation may be using them. */
  public void release() {
    while (!buffers.isEmpty()) {
      allocator.free(buffers.removeLast());
    }
  }

  private void writeObject(CodecOutput out, T value, int index) {
    long start = out.writePosition() + LENGTH_BYTES;
    try {
      out.writeLong(0);
      codec.write(out, value);
      // Some of Chronicle's methods advance the position without growing the buffer.
      out.ensureCapacity(out.writePosition());
    } catch (Exception | Error e) {
      throw createCodecError("threw " + e + " while writing", index, e);
    }
    if (out.writePosition() < start) {
      throw createCodecError("moved back the write position to before its object", index, null);
    }
    out.writeLong(start - LENGTH_BYTES, out.writePosition() - start);
  }

  /** Returns the size of the message's descriptor entry, or 0 unless it has a well-formed one. */
  private long checkDescriptor(int sender, MemoryRegion message) {
    if (message.bytes() < LENGTH_BYTES) {
      return 0;
    }
    long length = UnsafeApi.getLongUnaligned(null, message.address()) ^ DESCRIPTOR_FLAG;
    if (length < Long.BYTES || length > message.bytes() - LENGTH_BYTES) {
      return 0;
    }
    if (descriptor != null && !descriptor.matchesEncoded(message.address() + LENGTH_BYTES)) {
      int senderRank = toJobRank.applyAsInt(sender);
      int receiverRank = toJobRank.applyAsInt(localRank);
      throw new TuttiException(
          TuttiException.Kind.MISMATCH,
          Stream.of(senderRank, receiverRank).distinct().sorted().toList(),
          descriptor.describeMismatch(
              message.slice(LENGTH_BYTES, length), senderRank, receiverRank),
          null);
    }
    return LENGTH_BYTES + length;
  }

  private static long readLength(MemoryRegion memory, long position) {
    long maxLength = memory.bytes() - position - LENGTH_BYTES;
    long length =
        maxLength < 0 ? -1 : UnsafeApi.getLongUnaligned(null, memory.address() + position);
    if (length < 0 || length > maxLength) {
      throw new TuttiException(
          "the message is truncated, or was not written by a codec: its last %d bytes are not a whole object"
              .formatted(memory.bytes() - position),
          null);
    }
    return length;
  }

  private T readObject(CodecInput bytes, long length, int index) {
    T value;
    try {
      value = codec.read(bytes);
    } catch (BufferUnderflowException e) {
      throw createCodecError("read too much: more than the " + length + " bytes written", index, e);
    } catch (Exception | Error e) {
      throw createCodecError("threw " + e + " while reading", index, e);
    }
    long read = bytes.readPosition();
    if (read != length) {
      String problem =
          "read too %s: %d of the %d bytes written"
              .formatted(read < length ? "little" : "much", read, length);
      throw createCodecError(problem, index, null);
    }
    return value;
  }

  private TuttiException createCodecError(String problem, int index, @Nullable Throwable cause) {
    String name =
        codec instanceof DerivedCodec
            ? codec.toString()
            : "the codec " + codec.getClass().getName();
    return new TuttiException("%s %s (object %d)".formatted(name, problem, index), cause);
  }
}
