package dev.tutti.internal.call;

import dev.tutti.data.Layout;
import dev.tutti.data.Span;
import dev.tutti.dsl.Call;
import dev.tutti.engine.call.CallSignature;
import dev.tutti.hash.Hashes;
import dev.tutti.schedule.Schedule;
import dev.tutti.show.Picture;
import dev.tutti.show.access.PictureAccess;
import dev.tutti.show.model.DrawingBuilder;
import dev.tutti.show.model.ScheduleCodec;
import dev.tutti.show.model.SerializedSchedule;
import dev.tutti.show.model.TextFormat;
import dev.tutti.simulate.LogGP;
import dev.tutti.verify.model.ScheduleGraph;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Gathers every rank's schedule for a call, and draws them. */
public final class PictureCollector {
  private static final CallSignature SIGNATURE =
      new CallSignature(Hashes.mix(0, "picture"), () -> "picture()");

  private PictureCollector() {}

  /** Draws a dense collective or a halo exchange. */
  public static CompletableFuture<Picture> collectPicture(
      CallIssuer issuer, CallCompiler compiler, BoundCall boundCall) {
    return collectPicture(issuer, compiler, boundCall, boundCall::getSlotName);
  }

  /**
   * A collective call on {@code issuer}. It neither runs {@code boundCall} nor accesses its memory.
   */
  public static CompletableFuture<Picture> collectPicture(
      CallIssuer issuer,
      CallCompiler compiler,
      BoundCall boundCall,
      IntFunction<String> slotNames) {
    Schedule schedule = boundCall.compiledCall().schedule();
    SerializedSchedule local =
        SerializedSchedule.of(
            schedule,
            issuer.createOperation(boundCall, null)::getByteCount,
            step -> schedule.getInstruction(step).peer());
    String title = boundCall.compiledCall().signature().toString();
    Call call = boundCall.descriptor();
    String subtitle =
        TextFormat.formatCount(issuer.group().size(), "rank")
            + (call != null
                ? ", " + compiler.getSelector().select(call, compiler.getPlacement()).spec()
                : "");
    var composite = new CompositeOperation<Picture>(issuer, SIGNATURE);
    gatherSchedules(
        composite,
        compiler,
        local,
        schedules -> {
          var builder =
              new DrawingBuilder(
                  title, subtitle, new ScheduleGraph(schedules, (_, _) -> 0), slotNames);
          composite.complete(
              PictureAccess.createPicture(List.of(builder.buildPredicted(LogGP.SHARED_MEMORY))));
        });
    return composite.getFuture();
  }

  private static void gatherSchedules(
      CompositeOperation<?> composite,
      CallCompiler compiler,
      SerializedSchedule localSchedule,
      Consumer<List<Schedule>> then) {
    byte[] local = new byte[Math.toIntExact(ScheduleCodec.getEncodedSize(localSchedule))];
    ScheduleCodec.write(localSchedule, ByteBuffer.wrap(local));
    int[] sizes = new int[compiler.getPlacement().size()];
    composite.run(
        compiler.getInternalCalls().allGather(Span.of(new int[] {local.length}), Span.of(sizes)),
        () -> {
          Layout blocks = Layout.of(sizes);
          byte[] all = new byte[Math.toIntExact(blocks.total())];
          IntFunction<ByteBuffer> encoded =
              rank -> ByteBuffer.wrap(all, (int) blocks.offset(rank), sizes[rank]);
          composite.run(
              compiler.getInternalCalls().allGather(Span.of(local), Span.of(all), blocks),
              () ->
                  then.accept(
                      IntStream.range(0, sizes.length)
                          .mapToObj(rank -> ScheduleCodec.read(encoded.apply(rank)).toSchedule())
                          .toList()));
        });
  }
}
