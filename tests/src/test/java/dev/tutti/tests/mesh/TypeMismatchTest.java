package dev.tutti.tests.mesh;

import static dev.tutti.data.Datatype.FLOAT64;
import static dev.tutti.data.Datatype.INT64;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.tutti.Codec;
import dev.tutti.Communicator;
import dev.tutti.Job;
import dev.tutti.Route;
import dev.tutti.TuttiException;
import dev.tutti.data.Datatype;
import dev.tutti.data.Span;
import dev.tutti.tests.Jobs;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.stream.IntStream;
import net.openhft.chronicle.bytes.BytesIn;
import net.openhft.chronicle.bytes.BytesOut;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** No call reinterprets the bits of another type. */
@Timeout(100)
class TypeMismatchTest {
  record IntPoint(int x, int y) {}

  record Swapped(int y, int x) {}

  record Position(int x, int y) {}

  /** A call that sends {@code value}, and returns the objects that this rank receives. */
  private interface ObjectCall {
    <T> List<T> run(Communicator world, T value, Codec<T> codec);
  }

  private record DelegatingCodec<T>(Codec<T> delegate) implements Codec<T> {
    @Override
    public void write(BytesOut<?> out, T value) {
      delegate.write(out, value);
    }

    @Override
    public T read(BytesIn<?> in) {
      return delegate.read(in);
    }
  }

  /** In each, rank 1 receives from rank 0. */
  private static final List<ObjectCall> OBJECT_CALLS =
      List.of(
          TypeMismatchTest::sendObject,
          TypeMismatchTest::broadcastObject,
          TypeMismatchTest::gatherObjects,
          TypeMismatchTest::allGatherObjects,
          TypeMismatchTest::routeObjects,
          TypeMismatchTest::routeReplies);

  @ParameterizedTest
  @ValueSource(ints = {2, 5})
  void differentCodecsAreAMismatch(int rankCount) {
    Job.run(
        rankCount,
        world -> {
          for (ObjectCall call : OBJECT_CALLS) {
            assertMismatch(
                world,
                copy -> {
                  var _ =
                      copy.rank() == 1
                          ? call.run(copy, 0.5, Codec.DOUBLE)
                          : call.run(copy, 42L, Codec.LONG);
                },
                "Long",
                "Double");
            assertMismatch(
                world,
                copy -> {
                  var _ =
                      copy.rank() == 1
                          ? call.run(copy, new Swapped(2, 1), Codec.ofRecord(Swapped.class))
                          : call.run(copy, new IntPoint(1, 2), Codec.ofRecord(IntPoint.class));
                },
                "Point(int x, int y)",
                "Swapped(int y, int x)");
          }
        });
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 5})
  void renamedRecordsAndUserCodecsInteroperate(int rankCount) {
    Codec<Position> derived = Codec.ofRecord(Position.class);
    Job.run(
        rankCount,
        world -> {
          for (ObjectCall call : OBJECT_CALLS) {
            for (Codec<Position> codec : List.of(derived, new DelegatingCodec<>(derived))) {
              if (world.rank() == 1) {
                var position = new Position(1, 2);
                assertThat(call.run(world, position, codec)).containsOnly(position);
              } else {
                var point = new IntPoint(1, 2);
                assertThat(call.run(world, point, Codec.ofRecord(IntPoint.class)))
                    .allMatch(point::equals);
              }
            }
          }
        });
  }

  @Test
  void mismatchNamesJobRanks() {
    Job.run(
        3,
        world -> {
          Communicator pair = world.split(Math.min(world.rank(), 1), 0).join();
          if (world.rank() == 1) {
            var _ = pair.send(1L, Codec.LONG, 1, 0);
          } else if (world.rank() == 2) {
            TuttiException failure = Jobs.awaitFailure(pair.receive(Codec.DOUBLE, 0, 0));
            assertThat(failure)
                .hasMessageContaining("rank 1 sent Long where rank 2 expected Double");
            assertThat(failure.getRanks()).containsExactly(1, 2);
          }
        });
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 100_000})
  void differentPerPeerTypesAreAMismatch(int count) {
    Job.run(
        3,
        world -> {
          Datatype type = world.rank() == 1 ? FLOAT64 : INT64;
          Span[] in = createSpans(3, count, type);
          Span[] out = createSpans(3, count, type);
          int[] peers = {2, 0, 1};
          for (Job.Body body :
              List.<Job.Body>of(
                  copy -> copy.allToAll(in, out).join(),
                  copy -> copy.allToAll(out, out).join(),
                  copy -> copy.plans().allToAll(in, out).run(),
                  copy -> copy.using("alltoallw=pairwise").allToAll(in, out).join(),
                  copy -> copy.sparseAllToAll(peers, in, out).join(),
                  copy -> copy.using("route=blocked").sparseAllToAll(peers, in, out).join(),
                  copy -> copy.sparseAllToAll(peers, in, type).join())) {
            assertMismatch(world, body, "INT64", "FLOAT64");
          }
        });
  }

  @Test
  void differentTypesForTheOwnRankAreRejected() {
    Job.run(
        1,
        world -> {
          Span[] in = createSpans(1, 1, INT64);
          Span[] out = createSpans(1, 1, FLOAT64);
          assertThatIllegalArgumentException()
              .isThrownBy(() -> world.duplicate().join().allToAll(in, out).join())
              .withMessageContainingAll("INT64", "FLOAT64");
          assertThatIllegalArgumentException()
              .isThrownBy(() -> world.duplicate().join().sparseAllToAll(new int[1], in, out).join())
              .withMessageContainingAll("INT64", "FLOAT64");
        });
  }

  @Test
  void componentCountsAndEmptySpansMayDiffer() {
    Job.run(
        2,
        world -> {
          double[] received = new double[3];
          Span[] in = createSpans(2, 0, INT64);
          Span[] out = createSpans(2, 0, FLOAT64);
          if (world.rank() == 0) {
            in[1] = Span.of(new double[] {1, 2, 3}).as(FLOAT64.times(3));
          } else {
            out[0] = Span.of(received);
          }
          world.allToAll(in, out).join();
          assertThat(received[2]).isEqualTo(3.0 * world.rank());
        });
  }

  @Test
  void pointToPointMismatchNamesCompoundTypes() {
    Job.run(
        2,
        world -> {
          for (Datatype sent :
              List.of(INT64, INT64.times(2), INT64.located(), Datatype.bytes(4).times(2))) {
            Span data = Span.of(new long[2]);
            assertMismatch(
                world,
                copy -> {
                  if (copy.rank() == 0) {
                    copy.send(data.as(sent), 1, 0).join();
                  } else {
                    copy.receive(data.as(FLOAT64), 0, 0).join();
                  }
                },
                "holds " + data.as(sent) + ", not FLOAT64");
          }
        });
  }

  /** The body or the next call must fail on every rank, naming rank 1 and one other. */
  private static void assertMismatch(Communicator world, Job.Body body, String... expectedTexts) {
    Communicator copy = world.duplicate().join();
    Throwable thrown =
        catchThrowable(() -> {
          body.run(copy);
          copy.barrier().join();
        });
    assertThat(thrown instanceof CompletionException ? thrown.getCause() : thrown)
        .hasMessageContainingAll(expectedTexts)
        .isInstanceOfSatisfying(
            TuttiException.class,
            failure -> {
              assertThat(failure.getKind()).isEqualTo(TuttiException.Kind.MISMATCH);
              assertThat(failure.getRanks()).hasSize(2).contains(1);
            });
    world.barrier().join();
  }

  private static Span[] createSpans(int spanCount, int count, Datatype type) {
    Span[] spans = new Span[spanCount];
    Arrays.setAll(spans, _ -> Span.of(new long[count]).as(type));
    return spans;
  }

  private static <T> List<T> sendObject(Communicator world, T value, Codec<T> codec) {
    if (world.rank() == 0) {
      world.send(value, codec, 1, 0).join();
    }
    return world.rank() == 1 ? List.of(world.receive(codec, 0, 0).join()) : List.of();
  }

  private static <T> List<T> broadcastObject(Communicator world, T value, Codec<T> codec) {
    return List.of(world.broadcast(value, codec, 0).join());
  }

  private static <T> List<T> gatherObjects(Communicator world, T value, Codec<T> codec) {
    return world.gather(value, codec, 1).join();
  }

  private static <T> List<T> allGatherObjects(Communicator world, T value, Codec<T> codec) {
    return world.allGather(value, codec).join();
  }

  private static <T> List<T> routeObjects(Communicator world, T value, Codec<T> codec) {
    Route route = createAllToAllRoute(world);
    return route.toTargets(Collections.nCopies(route.sentCount(), value), codec).join();
  }

  private static <T> List<T> routeReplies(Communicator world, T value, Codec<T> codec) {
    Route route = createAllToAllRoute(world);
    return route.fromTargets(Collections.nCopies(route.receivedCount(), value), codec).join();
  }

  private static Route createAllToAllRoute(Communicator world) {
    int size = world.size();
    return world.route(IntStream.range(0, 2 * size).map(i -> i % size).toArray()).join();
  }
}
