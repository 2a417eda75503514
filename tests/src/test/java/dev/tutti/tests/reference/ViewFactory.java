package dev.tutti.tests.reference;

import dev.tutti.Communicator;
import dev.tutti.data.Datatype;
import dev.tutti.data.Span;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;

/** Allocates random nested views over the memory of other factories. Not thread-safe. */
public record ViewFactory(SplittableRandom random, List<SpanFactory> spanFactories)
    implements SpanFactory {
  private static final byte GUARD_VALUE = 0x7E;

  /** A view in which every element that is not selected is a guard. */
  private record GuardedView(Span span, RandomViews memory, ModelledSpan model)
      implements TestMemory {
    @Override
    public void write(byte[] bytes) {
      memory.writeMemory(createImage(bytes));
    }

    @Override
    public byte[] read() {
      byte[] image = memory.readMemory();
      byte[] bytes = memory.pack(image, model);
      if (!Arrays.equals(image, createImage(bytes))) {
        throw new AssertionError("a guard element around " + span + " has changed");
      }
      return bytes;
    }

    private byte[] createImage(byte[] bytes) {
      byte[] image = memory.readMemory();
      Arrays.fill(image, GUARD_VALUE);
      memory.unpack(bytes, image, model);
      return image;
    }
  }

  /** Mixes arrays, segments and shared memory, and is seeded by the rank. */
  public static ViewFactory createForRank(Communicator world) {
    return new ViewFactory(
        new SplittableRandom(world.rank()),
        List.of(
            SpanFactory.ARRAYS, SpanFactory.SEGMENTS, CollectiveRunner.createSharedFactory(world)));
  }

  @Override
  public Span allocate(Datatype type, long count) {
    return allocateTestMemory(type, count).span();
  }

  /** One small view in four is selected in bytes, so that its runs end within elements. */
  @Override
  public TestMemory allocateTestMemory(Datatype type, long count) {
    long byteCount = count * type.byteSize();
    Datatype selectedType = byteCount < 20_000 && random.nextInt(4) == 0 ? Datatype.INT8 : type;
    var memory = new RandomViews(random, selectedType, spanFactories);
    ModelledSpan model = memory.createView(Math.toIntExact(byteCount / selectedType.byteSize()));
    var view = new GuardedView(model.span().as(type), memory, model);
    view.write(new byte[(int) byteCount]);
    return view;
  }
}
