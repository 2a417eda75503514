package dev.tutti.tests.mesh;

import static dev.tutti.tests.mesh.FailureAssertions.assertFailsByNextCall;
import static dev.tutti.tests.mesh.FailureAssertions.assertFailsOnAllRanks;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.Codec;
import dev.tutti.Communicator;
import dev.tutti.Job;
import dev.tutti.dsl.Algorithm;
import dev.tutti.dsl.Collective;
import dev.tutti.tests.Jobs;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import javax.management.JMException;
import javax.management.ObjectName;
import net.openhft.chronicle.bytes.BytesIn;
import net.openhft.chronicle.bytes.BytesOut;
import org.junit.jupiter.api.Test;

/** The ranks are processes, so that native memory tracking counts only their allocations. */
class ObjectMemoryTest {
  private static final byte[] OBJECT = new byte[4 << 20];

  /** Calls {@code afterWrite} after writing the object, and throws on every read. */
  private record FailingCodec(Consumer<BytesOut<?>> afterWrite) implements Codec<byte[]> {
    @Override
    public void write(BytesOut<?> out, byte[] value) {
      afterWrite.accept(out.write(value));
    }

    @Override
    public byte[] read(BytesIn<?> in) {
      throw new ArithmeticException("cannot read");
    }
  }

  @Test
  void objectBuffersAreFreedForEveryCallOutcome() {
    var run =
        Jobs.createRunCommand(2, CallOutcomesMain.class, "-J", "-XX:NativeMemoryTracking=summary")
            .run();
    assertThat(run.getLinesOfCleanRun())
        .hasSize(2)
        .allSatisfy(kib -> assertThat(Long.parseLong(kib)).isLessThan(OBJECT.length >> 10));
  }

  static final class CallOutcomesMain {
    static void main() throws JMException {
      Job.run(world -> {
        runFailingCalls(world);
        runAbortedCalls(world);
        var _ = world.send(OBJECT, Codec.BYTES, 1 - world.rank(), 0);
        var _ = world.receive(Codec.BYTES, 1 - world.rank(), 0);
        var _ = world.allGather(OBJECT, Codec.BYTES);
      });
      IO.println(getUnsafeAllocatedKib());
    }

    private static void runFailingCalls(Communicator world) {
      assertFailsOnAllRanks(
          world, copy -> copy.allGather(OBJECT, new FailingCodec(_ -> {})).join(), "cannot read");
      var overflowing = new FailingCodec(out -> out.writeSkip(out.writeRemaining() - 1000));
      assertFailsOnAllRanks(
          world, copy -> copy.allGather(OBJECT, overflowing).join(), "overflow while writing");
      Algorithm broken =
          Algorithm.of(
              Collective.ROUTE,
              "broken",
              _ -> {
                throw new IllegalArgumentException("cannot route");
              });
      assertFailsOnAllRanks(
          world,
          copy ->
              copy.using(broken)
                  .route(new int[1])
                  .join()
                  .toTargets(List.of(OBJECT), Codec.BYTES)
                  .join(),
          "cannot route");
    }

    private static void runAbortedCalls(Communicator world) {
      assertFailsByNextCall(
          world,
          copy -> {
            if (copy.rank() == 0) {
              copy.allGather(OBJECT, Codec.BYTES).cancel(true);
            } else {
              copy.probe(0, 0).join();
            }
          },
          "cancelled");
      assertFailsByNextCall(
          world,
          copy -> {
            if (copy.rank() == 0) {
              copy.withTimeout(Duration.ofMillis(50)).send(OBJECT, Codec.BYTES, 1, 0).join();
            }
          },
          "Timed out");
      assertFailsByNextCall(
          world, copy -> copy.broadcast(OBJECT, Codec.BYTES, copy.rank()).join(), "Mismatched");
    }

    /** The JVM counts what is allocated through Unsafe as "Other". */
    private static String getUnsafeAllocatedKib() throws JMException {
      Object summary =
          ManagementFactory.getPlatformMBeanServer()
              .invoke(
                  new ObjectName("com.sun.management:type=DiagnosticCommand"),
                  "vmNativeMemory",
                  new Object[] {new String[0]},
                  new String[] {String[].class.getName()});
      return summary.toString().replaceAll("(?s).* Other \\(reserved=(\\d+)KB.*", "$1");
    }
  }
}
