package dev.tutti.engine.control;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tutti.engine.call.Failure;
import dev.tutti.engine.census.ThreadCensus;
import dev.tutti.engine.census.WaitRegistry;
import dev.tutti.shaded.agrona.ExpandableArrayBuffer;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Encodes a control message as its type and then its components: longs, and counted sequences. */
public final class ControlMessageCodec {
  private static final int MAX_TEXT_LENGTH = 4096;

  private ControlMessageCodec() {}

  public static byte[] encode(ControlMessage message) {
    var out = new FieldWriter();
    switch (message) {
      case ControlMessage.CallQuery(
              long diagnosis,
              long context,
              long sequence,
              boolean detailed,
              var batchDigests) ->
          out.put(0, diagnosis, context, sequence).put(detailed).putLongs(batchDigests);
      case ControlMessage.CallReply reply -> {
        out.put(1, reply.diagnosisId(), reply.state().ordinal(), reply.fingerprint());
        out.put(reply.call())
            .putLongs(reply.batchDigests())
            .put(reply.callLabel())
            .put(reply.calls());
        out.put(reply.makesNoMoreCalls()).put(reply.hasQueuedOutput());
        out.put(reply.framesSent(), reply.framesReceived(), reply.awaitedCalls().size());
        reply
            .awaitedCalls()
            .forEach(wait -> out.put(wait.rank(), wait.contextId(), wait.sequence()));
      }
      case ControlMessage.GroupFailed(long group, Failure failure, var firstFailedSequences) ->
          out.put(2, group).put(failure).put(firstFailedSequences);
      case ControlMessage.JobAborted(Failure failure) -> out.put(3).put(failure);
      case ControlMessage.StallReport(String causeKey, long elapsedNs, String report) ->
          out.put(4).put(causeKey).put(elapsedNs).put(report);
      case ControlMessage.ShutdownStarted(long frameBalance) -> out.put(5, frameBalance);
      case ControlMessage.ShutdownCompleted(var failureIds) -> out.put(6).putLongs(failureIds);
      case ControlMessage.FramesInFlight() -> out.put(9);
      case ControlMessage.FramesDelivered() -> out.put(10);
      case ControlMessage.JobCompleted(var failureIds) -> out.put(11).putLongs(failureIds);
      case ControlMessage.DiagnosisStarted(long groupId, boolean isTimeout) ->
          out.put(12, groupId).put(isTimeout);
      case ControlMessage.StatusQuery(long roundId, boolean withCensus) ->
          out.put(7, roundId).put(withCensus);
      case ControlMessage.StatusReply reply -> {
        RankStatus status = reply.status();
        out.put(8, reply.roundId()).put(status != null);
        if (status != null) {
          out.put(status);
        }
      }
    }
    return Arrays.copyOf(out.buffer.byteArray(), out.length);
  }

  /**
   * Throws {@link IllegalArgumentException} unless it is valid in a job of {@code rankCount} ranks.
   */
  public static ControlMessage decode(byte[] bytes, int rankCount) {
    var in = ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder());
    try {
      return switch (readIndex(in, 13)) {
        case 0 ->
            new ControlMessage.CallQuery(
                in.getLong(),
                in.getLong(),
                in.getLong(),
                readBoolean(in),
                readList(in, in::getLong));
        case 1 ->
            new ControlMessage.CallReply(
                in.getLong(),
                ControlMessage.CallState.values()[
                    readIndex(in, ControlMessage.CallState.values().length)],
                in.getLong(),
                readText(in),
                readList(in, in::getLong),
                readText(in),
                readCallSummary(in),
                readBoolean(in),
                readBoolean(in),
                in.getLong(),
                in.getLong(),
                readList(
                    in,
                    () ->
                        new ControlMessage.AwaitedCall(
                            readIndex(in, rankCount), in.getLong(), in.getLong())));
        case 2 ->
            new ControlMessage.GroupFailed(in.getLong(), readFailure(in, rankCount), readMap(in));
        case 3 -> new ControlMessage.JobAborted(readFailure(in, rankCount));
        case 4 -> new ControlMessage.StallReport(readText(in), in.getLong(), readText(in));
        case 5 -> new ControlMessage.ShutdownStarted(in.getLong());
        case 6 -> new ControlMessage.ShutdownCompleted(readList(in, in::getLong));
        case 7 -> new ControlMessage.StatusQuery(in.getLong(), readBoolean(in));
        case 9 -> new ControlMessage.FramesInFlight();
        case 10 -> new ControlMessage.FramesDelivered();
        case 11 -> new ControlMessage.JobCompleted(readList(in, in::getLong));
        case 12 -> new ControlMessage.DiagnosisStarted(in.getLong(), readBoolean(in));
        default ->
            new ControlMessage.StatusReply(
                in.getLong(), readBoolean(in) ? readStatus(in, rankCount) : null);
      };
    } catch (BufferUnderflowException e) {
      throw new IllegalArgumentException("the control message is truncated", e);
    }
  }

  private static int readIndex(ByteBuffer in, int bound) {
    long value = in.getLong();
    if (value < 0 || value >= bound) {
      throw new IllegalArgumentException("value=" + value + " is outside [0, " + bound + ")");
    }
    return (int) value;
  }

  private static Failure readFailure(ByteBuffer in, int rankCount) {
    Failure.FailureKind kind =
        Failure.FailureKind.values()[readIndex(in, Failure.FailureKind.values().length)];
    return new Failure(kind, readList(in, () -> readIndex(in, rankCount)), readText(in));
  }

  private static boolean readBoolean(ByteBuffer in) {
    return in.getLong() != 0;
  }

  private static CallSummary readCallSummary(ByteBuffer in) {
    return new CallSummary(
        readText(in),
        readList(in, () -> readText(in)),
        readList(in, () -> readText(in)),
        readBoolean(in));
  }

  private static RankStatus readStatus(ByteBuffer in, int rankCount) {
    Supplier<List<Integer>> rankList = () -> readList(in, () -> readIndex(in, rankCount));
    return new RankStatus(
        in.getLong(),
        in.getLong(),
        readBoolean(in),
        readBoolean(in),
        rankList.get(),
        readList(in, rankList),
        readMap(in),
        readMap(in),
        readCensus(in),
        readCallSummary(in));
  }

  /** Its engines may belong to other jobs, so this job's size does not bound their ranks. */
  private static ThreadCensus readCensus(ByteBuffer in) {
    return new ThreadCensus(
        readBoolean(in),
        in.getLong(),
        readList(
            in, () -> new WaitRegistry.EngineId(readIndex(in, Integer.MAX_VALUE), in.getLong())));
  }

  private static String readText(ByteBuffer in) {
    byte[] bytes = new byte[readIndex(in, in.remaining())];
    in.get(bytes);
    return new String(bytes, UTF_8);
  }

  private static <T> List<T> readList(ByteBuffer in, Supplier<T> item) {
    List<T> list = new ArrayList<>();
    for (int left = readIndex(in, in.remaining()); left > 0; left--) {
      list.add(item.get());
    }
    return list;
  }

  private static Map<Long, Long> readMap(ByteBuffer in) {
    Map<Long, Long> map = new LinkedHashMap<>();
    for (int left = readIndex(in, in.remaining()); left > 0; left--) {
      map.put(in.getLong(), in.getLong());
    }
    return map;
  }

  private static final class FieldWriter {
    final ExpandableArrayBuffer buffer = new ExpandableArrayBuffer();
    int length;

    FieldWriter put(long... values) {
      for (long value : values) {
        buffer.putLong(length, value);
        length += Long.BYTES;
      }
      return this;
    }

    FieldWriter put(String text) {
      byte[] bytes = text.substring(0, Math.min(text.length(), MAX_TEXT_LENGTH)).getBytes(UTF_8);
      put(bytes.length);
      buffer.putBytes(length, bytes);
      length += bytes.length;
      return this;
    }

    FieldWriter put(Failure failure) {
      put(failure.kind().ordinal(), failure.ranks().size());
      failure.ranks().forEach(rank -> put(rank));
      return put(failure.message());
    }

    FieldWriter put(boolean value) {
      return put(value ? 1 : 0);
    }

    FieldWriter put(CallSummary calls) {
      put(calls.lastCall());
      putList(calls.pendingCalls(), this::put);
      putList(calls.unmatchedMessages(), this::put);
      return put(calls.involvesCallback());
    }

    FieldWriter put(RankStatus status) {
      put(status.engineNonce(), status.finishedCount());
      put(status.isInitiator()).put(status.isLeaving());
      putList(status.awaitedRanks(), rank -> put(rank));
      putList(status.receiveSources(), sources -> putList(sources, rank -> put(rank)));
      put(status.framesSent()).put(status.framesReceived());
      put(status.census().hasActiveThread()).put(status.census().fingerprint());
      putList(status.census().waitingEngines(), id -> put(id.rank(), id.nonce()));
      return put(status.calls());
    }

    FieldWriter put(Map<Long, Long> map) {
      put(map.size());
      map.forEach((key, value) -> put(key, value));
      return this;
    }

    FieldWriter putLongs(List<Long> values) {
      putList(values, value -> put(value.longValue()));
      return this;
    }

    <T> void putList(List<T> items, Consumer<T> itemWriter) {
      put(items.size());
      items.forEach(itemWriter);
    }
  }
}
