package dev.tutti.tests.views;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.tutti.data.Datatype;
import dev.tutti.data.access.DataAccess;
import dev.tutti.memory.MemoryRegion;
import dev.tutti.memory.Overlaps;
import dev.tutti.tests.reference.ModelledSpan;
import dev.tutti.tests.reference.RandomViews;
import dev.tutti.tests.reference.SpanFactory;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Random nested views that share memory, against the locations of their elements. */
class ViewPropertyTest {
  private static final int SEED_COUNT = 2000;
  private static final List<Datatype> TYPES =
      List.of(Datatype.INT8, Datatype.INT32, Datatype.INT64, Datatype.bytes(3), Datatype.bytes(72));

  /** Selects views from one random parent. */
  private record Selector(SplittableRandom random, RandomViews memory, ModelledSpan parent) {
    ModelledSpan select() {
      ModelledSpan view = parent;
      for (int depth = random.nextInt(3); depth >= 0; depth--) {
        view = memory.selectFrom(view);
      }
      return view;
    }
  }

  @Test
  void copyFromMovesExactlyTheSelectedElementsOrRejectsRepeats() {
    forEachSeed((selector, label) -> {
      ModelledSpan whole = selector.select();
      ModelledSpan other = selector.select();
      int count = Math.min(whole.count(), other.count());
      ModelledSpan target = whole.slice(whole.count() - count, count);
      ModelledSpan source = other.slice(0, count);
      byte[] expected = selector.memory.readMemory();
      selector.random.nextBytes(expected);
      selector.memory.writeMemory(expected);
      if (target.hasRepeats()) {
        assertThatIllegalArgumentException()
            .as(label)
            .isThrownBy(() -> target.span().copyFrom(source.span()))
            .withMessageContaining(describeFirstRepeat(target.locations()));
      } else {
        target.span().copyFrom(source.span());
        selector.memory.unpack(selector.memory.pack(expected, source), expected, target);
      }
      assertThat(Arrays.mismatch(selector.memory.readMemory(), expected)).as(label).isEqualTo(-1);
    });
  }

  @Test
  void viewsOverlapExactlyIfTheyShareAnElement() {
    forEachSeed((selector, label) -> {
      List<ModelledSpan> views = Stream.generate(selector::select).limit(4).toList();
      MemoryRegion[] regions = views.stream().map(this::getMemory).toArray(MemoryRegion[]::new);
      int firstWritten = selector.random.nextInt(regions.length);
      boolean anyConflict = false;
      for (int second = 0; second < regions.length; second++) {
        for (int first = 0; first < second; first++) {
          boolean expected = shareElement(views.get(first), views.get(second));
          assertThat(regions[first].overlaps(regions[second])).as(label).isEqualTo(expected);
          anyConflict |= expected && second >= firstWritten;
        }
      }
      var overlap = Overlaps.find(regions, index -> index >= firstWritten);
      assertThat(overlap != null).as(label).isEqualTo(anyConflict);
      if (overlap != null) {
        assertThat(overlap.second()).isGreaterThanOrEqualTo(firstWritten);
        assertThat(shareElement(views.get(overlap.first()), views.get(overlap.second()))).isTrue();
      }
    });
  }

  @Test
  void aViewIsInPlaceExactlyIfItHasTheSameElementsInOrder() {
    forEachSeed((selector, label) -> {
      ModelledSpan whole = selector.select();
      if (whole.count() == 0) {
        return;
      }
      int first = selector.random.nextInt(whole.count());
      int[] indices = IntStream.range(first, whole.count()).toArray();
      if (selector.random.nextBoolean()) {
        indices[selector.random.nextInt(indices.length)] = selector.random.nextInt(whole.count());
      }
      ModelledSpan part = whole.selectIndices(indices);
      long offset = first * whole.span().type().byteSize();
      assertThat(getMemory(part).startsAt(getMemory(whole), offset))
          .as(label)
          .isEqualTo(
              Arrays.equals(part.locations(), whole.slice(first, indices.length).locations()));
    });
  }

  private static void forEachSeed(BiConsumer<Selector, String> check) {
    for (int seed = 0; seed < SEED_COUNT; seed++) {
      var random = new SplittableRandom(seed);
      Datatype type = TYPES.get(random.nextInt(TYPES.size()));
      var memory = new RandomViews(random, type, List.of(SpanFactory.ARRAYS, SpanFactory.SEGMENTS));
      int count = 1 + random.nextInt(seed % 16 == 0 ? 3000 : 200);
      ModelledSpan parent = seed % 3 == 0 ? memory.createView(count) : memory.allocate(count);
      check.accept(new Selector(random, memory, parent), "seed " + seed);
    }
  }

  private MemoryRegion getMemory(ModelledSpan view) {
    return DataAccess.getMemory(view.span());
  }

  private static boolean shareElement(ModelledSpan one, ModelledSpan other) {
    var locations = new BitSet();
    Arrays.stream(one.locations()).forEach(locations::set);
    return Arrays.stream(other.locations()).anyMatch(locations::get);
  }

  private static String describeFirstRepeat(int[] locations) {
    var seen = new BitSet();
    int second = 0;
    while (!seen.get(locations[second])) {
      seen.set(locations[second++]);
    }
    int first = Arrays.stream(locations).boxed().toList().indexOf(locations[second]);
    return "elements %d and %d overlap".formatted(first, second);
  }
}
