package dev.tutti.tests.reference;

import dev.tutti.data.Datatype;
import dev.tutti.data.Span;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * Creates random nested views of one type, and owns their memory. A <em>location</em> is the index
 * of an element among those of all allocations, which are read and written here only through their
 * own segments.
 */
public final class RandomViews {
  private static final int MAX_DEPTH = 3;

  private final SplittableRandom random;
  private final Datatype type;
  private final List<SpanFactory> spanFactories;
  private final List<MemorySegment> allocations = new ArrayList<>();
  private int locationCount;

  public RandomViews(SplittableRandom random, Datatype type, List<SpanFactory> spanFactories) {
    this.random = random;
    this.type = type;
    this.spanFactories = spanFactories;
  }

  /** Returns a copy of all memory, in order of location. */
  public byte[] readMemory() {
    byte[] image = new byte[Math.toIntExact(locationCount * type.byteSize())];
    int offset = 0;
    for (MemorySegment allocation : allocations) {
      int length = (int) allocation.byteSize();
      MemorySegment.copy(allocation, ValueLayout.JAVA_BYTE, 0, image, offset, length);
      offset += length;
    }
    return image;
  }

  public void writeMemory(byte[] image) {
    int offset = 0;
    for (MemorySegment allocation : allocations) {
      int length = (int) allocation.byteSize();
      MemorySegment.copy(image, offset, allocation, ValueLayout.JAVA_BYTE, 0, length);
      offset += length;
    }
  }

  /** Returns the elements of {@code view} in {@code image}, a result of {@link #readMemory}. */
  public byte[] pack(byte[] image, ModelledSpan view) {
    int size = (int) type.byteSize();
    byte[] packed = new byte[view.count() * size];
    for (int n = 0; n < view.count(); n++) {
      System.arraycopy(image, view.locations()[n] * size, packed, n * size, size);
    }
    return packed;
  }

  public void unpack(byte[] packed, byte[] image, ModelledSpan view) {
    int size = (int) type.byteSize();
    for (int n = 0; n < view.count(); n++) {
      System.arraycopy(packed, n * size, image, view.locations()[n] * size, size);
    }
  }

  /** Returns a contiguous span of new memory, which has a guard element on each side. */
  public ModelledSpan allocate(int count) {
    SpanFactory factory = spanFactories.get(random.nextInt(spanFactories.size()));
    return register(factory.allocate(type, count + 2)).slice(1, count);
  }

  /** Returns a view of new memory that has {@code count} elements and repeats none. */
  public ModelledSpan createView(int count) {
    return createView(count, 1 + random.nextInt(MAX_DEPTH));
  }

  /** Returns a selection of {@code parent}, which may be empty and may repeat elements. */
  public ModelledSpan selectFrom(ModelledSpan parent) {
    int size = parent.count();
    if (size == 0) {
      return parent;
    }
    int first = random.nextInt(size) / (1 + random.nextInt(8));
    ModelledSpan rest = parent.slice(first, size - first);
    return switch (random.nextInt(7)) {
      case 0 -> rest.slice(0, random.nextInt(rest.count() + 1));
      case 1, 2 -> {
        int blockLength = chooseLength(Math.min(rest.count(), 6));
        int stride = random.nextInt(10) == 0 ? random.nextInt(3) : blockLength + random.nextInt(9);
        int maxBlockCount = 1 + (rest.count() - blockLength) / Math.max(1, stride);
        yield rest.selectStrided(maxBlockCount / (1 + random.nextInt(2)), blockLength, stride);
      }
      case 3, 4 -> selectRandomBox(random.nextBoolean() ? parent : rest);
      case 5 -> rest.selectIndices(random.ints(random.nextInt(8), 0, rest.count()).toArray());
      default -> ModelledSpan.concat(List.of(selectFrom(rest), selectFrom(parent)));
    };
  }

  private ModelledSpan selectRandomBox(ModelledSpan parent) {
    long[] shape = new long[1 + random.nextInt(4)];
    long remainingCount = parent.count();
    for (int axis = shape.length - 1; axis >= 0; axis--) {
      shape[axis] =
          axis == 0 ? remainingCount : Math.min(remainingCount, 2 + 2 * random.nextInt(3));
      remainingCount /= shape[axis];
    }
    long[] first = Arrays.stream(shape).map(size -> random.nextLong(size) / 2).toArray();
    long[] count = new long[shape.length];
    Arrays.setAll(
        count, axis -> shape[axis] - first[axis] - random.nextLong(shape[axis] - first[axis]) / 2);
    return parent.selectBox(shape, first, count);
  }

  private ModelledSpan createView(int count, int depth) {
    if (depth == 0 || count == 0) {
      return allocate(count);
    }
    int first = random.nextInt(3);
    int total = first + count + random.nextInt(3);
    ModelledSpan view =
        switch (random.nextInt(5)) {
          case 0 -> createStrided(total, depth - 1);
          case 1 -> createBox(total, depth - 1);
          case 2 -> createIndexed(total, depth - 1);
          case 3 -> createRows(total);
          default ->
              ModelledSpan.concat(
                  Arrays.stream(split(total, 2 + random.nextInt(4)))
                      .mapToObj(length -> createView(length, random.nextInt(depth)))
                      .toList());
        };
    return view.slice(first, count);
  }

  private ModelledSpan createStrided(int minCount, int depth) {
    int blockLength = chooseLength(minCount);
    int blockCount = Math.ceilDiv(minCount, blockLength);
    int stride = blockLength + random.nextInt(3);
    return createView(blockCount * stride, depth).selectStrided(blockCount, blockLength, stride);
  }

  private ModelledSpan createBox(int minCount, int depth) {
    long[] count = new long[2 + random.nextInt(2)];
    long[] shape = new long[count.length];
    long[] first = new long[count.length];
    int remainingCount = minCount;
    int parentCount = 1;
    for (int axis = count.length - 1; axis >= 0; axis--) {
      count[axis] = axis == 0 ? remainingCount : chooseLength(remainingCount);
      remainingCount = Math.ceilDiv(remainingCount, (int) count[axis]);
      shape[axis] = count[axis] + random.nextInt(2);
      first[axis] = random.nextLong(shape[axis] - count[axis] + 1);
      parentCount *= (int) shape[axis];
    }
    return createView(parentCount, depth).selectBox(shape, first, count);
  }

  private ModelledSpan createIndexed(int minCount, int depth) {
    int runLength = chooseLength(minCount);
    int runCount = Math.ceilDiv(minCount, runLength);
    var runs = new ArrayList<>(IntStream.rangeClosed(0, runCount).boxed().toList());
    Collections.shuffle(runs, random);
    int[] indices = new int[runCount * runLength];
    Arrays.setAll(indices, n -> runs.get(n / runLength) * runLength + n % runLength);
    return createView((runCount + 1) * runLength, depth).selectIndices(indices);
  }

  private ModelledSpan createRows(int minCount) {
    int rowLength = chooseLength(minCount);
    int[] lengths = new int[Math.ceilDiv(minCount, rowLength)];
    Arrays.fill(lengths, rowLength);
    int firstLocation = locationCount;
    byte[][] rows =
        Arrays.stream(random.nextBoolean() ? lengths : split(minCount, lengths.length))
            .mapToObj(length -> new byte[length * (int) type.byteSize()])
            .toArray(byte[][]::new);
    for (byte[] row : rows) {
      register(Span.of(row).as(type));
    }
    return new ModelledSpan(
        Span.of(rows).as(type), IntStream.range(firstLocation, locationCount).toArray());
  }

  /** Returns {@code partCount} lengths, some of them 0, whose sum is {@code total}. */
  private int[] split(int total, int partCount) {
    int[] ends = random.ints(partCount, 0, total + 1).sorted().toArray();
    ends[partCount - 1] = total;
    return IntStream.range(0, partCount).map(n -> ends[n] - (n == 0 ? 0 : ends[n - 1])).toArray();
  }

  /** Returns from 1 to {@code max}, with every magnitude equally likely. */
  private int chooseLength(int max) {
    return (int) Math.pow(max + 1, random.nextDouble());
  }

  private ModelledSpan register(Span allocation) {
    allocations.add(allocation.segment());
    int firstLocation = locationCount;
    locationCount += (int) allocation.count();
    return new ModelledSpan(allocation, IntStream.range(firstLocation, locationCount).toArray());
  }
}
