package dev.tutti.aeron;

import static dev.tutti.transport.Transport.ALL_RANKS;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tutti.aeron.common.Deadline;
import dev.tutti.aeron.common.TransportException;
import dev.tutti.aeron.control.ControlChannel;
import dev.tutti.aeron.control.ControlFrame;
import dev.tutti.transport.RankLists;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;

/**
 * The collectives of start-up, over the control channel. Each sends at most two messages for each
 * rank, and propagates one rank's failure to all others.
 */
final class StartupBarrier {
  private static final byte VALUE_PREFIX = '+';
  private static final byte COMPRESSED_VALUE_PREFIX = 'z';
  private static final byte FAILURE_PREFIX = '!';

  /** A table with a line for each rank goes to each rank, and its lines are much alike. */
  private static final int MIN_COMPRESSED_BYTES = 1024;

  private static final long MAX_POLL_TIMEOUT_MS = 20;

  private final int rank;
  private final int rankCount;
  private final ControlChannel controlChannel;
  private final Deadline deadline;
  private final Queue<ControlFrame> receivedValues = new ArrayDeque<>();
  private long lastFrameNs = System.nanoTime();
  private boolean failureReceived;

  StartupBarrier(int rank, int rankCount, ControlChannel controlChannel, Deadline deadline) {
    this.rank = rank;
    this.rankCount = rankCount;
    this.controlChannel = controlChannel;
    this.deadline = deadline;
  }

  /** Returns once every rank has called it, and runs {@code idleTask} until then. */
  void await(Runnable idleTask) {
    var _ = gather("", idleTask);
    var _ = broadcast("", idleTask);
  }

  /** Returns every rank's value, and runs {@code idleTask} while it waits for them. */
  List<String> allGather(String value, Runnable idleTask) {
    return List.of(broadcast(String.join("\n", gather(value, idleTask)), idleTask).split("\n", -1));
  }

  /** Returns rank 0's {@code value}. */
  String broadcast(String value) {
    return broadcast(value, () -> {});
  }

  /** Returns this rank's value. Only rank 0 calls {@code valueOfRank}. */
  String scatter(IntFunction<String> valueOfRank) {
    if (rank != ControlChannel.HUB) {
      return receiveFromHub(() -> {});
    }
    for (int other = 1; other < rankCount; other++) {
      sendValue(other, valueOfRank.apply(other));
    }
    return valueOfRank.apply(rank);
  }

  private String broadcast(String value, Runnable idleTask) {
    if (rank != ControlChannel.HUB) {
      return receiveFromHub(idleTask);
    }
    sendValue(ALL_RANKS, value);
    return value;
  }

  /** The result is empty except on rank 0. */
  private List<String> gather(String value, Runnable idleTask) {
    if (rank != ControlChannel.HUB) {
      sendValue(ControlChannel.HUB, value);
      return List.of();
    }
    var values = new String[rankCount];
    values[rank] = value;
    for (int missingCount = rankCount - 1; missingCount > 0; ) {
      if (deadline.hasExpired()) {
        var missingRanks =
            IntStream.range(0, rankCount).filter(r -> values[r] == null).boxed().toList();
        throw deadline.createTimeoutException(
            RankLists.format(missingRanks) + " stopped responding");
      }
      idleTask.run();
      pollFrame();
      for (ControlFrame frame; (frame = receivedValues.poll()) != null; missingCount--) {
        values[frame.rank()] = decodeValue(frame.body());
      }
    }
    return List.of(values);
  }

  private String receiveFromHub(Runnable idleTask) {
    while (receivedValues.isEmpty()) {
      idleTask.run();
      pollUntilDeadline("rank 0 is still waiting for other ranks, or has stopped");
    }
    return decodeValue(receivedValues.remove().body());
  }

  private void sendValue(int destination, String value) {
    controlChannel.sendMessage(
        destination,
        encodeValue(
            destination == ALL_RANKS && value.length() >= MIN_COMPRESSED_BYTES
                ? COMPRESSED_VALUE_PREFIX
                : VALUE_PREFIX,
            value));
  }

  private static byte[] encodeValue(byte prefix, String value) {
    var bytes = new ByteArrayOutputStream();
    bytes.write(prefix);
    try (var out = prefix == COMPRESSED_VALUE_PREFIX ? new DeflaterOutputStream(bytes) : bytes) {
      out.write(value.getBytes(UTF_8));
    } catch (IOException e) {
      throw TransportException.wrap(e);
    }
    return bytes.toByteArray();
  }

  static String decodeValue(byte[] message) {
    var bytes = new ByteArrayInputStream(message);
    try (var in =
        bytes.read() == COMPRESSED_VALUE_PREFIX ? new InflaterInputStream(bytes) : bytes) {
      return new String(in.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw TransportException.wrap(e);
    }
  }

  /** Waits briefly, and throws if a rank has failed or the deadline has expired. */
  void pollUntilDeadline(String timeoutDetail) {
    pollFrame();
    if (deadline.hasExpired()) {
      throw deadline.createTimeoutException(timeoutDetail);
    }
  }

  /** Consumes at most one frame: those after the last value belong to the engine. */
  private void pollFrame() {
    var frame = controlChannel.pollFrame();
    if (frame == null) {
      // Hundreds of ranks that each wake every millisecond would starve those that they wait for.
      long idleMs = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - lastFrameNs);
      controlChannel.pollSockets(Math.clamp(idleMs / 16, 1, MAX_POLL_TIMEOUT_MS));
    } else if (frame.type() == ControlFrame.ControlFrameType.MESSAGE
        && frame.body()[0] != FAILURE_PREFIX) {
      lastFrameNs = System.nanoTime();
      receivedValues.add(frame);
    } else {
      failureReceived = true;
      throw new TransportException(
          frame.type() == ControlFrame.ControlFrameType.RANK_LOST
              ? "rank " + frame.rank() + " was lost during start-up: " + frame.getText()
              : "rank " + frame.rank() + " could not start: " + decodeValue(frame.body()));
    }
  }

  void broadcastFailure(TransportException failure) {
    if (!failureReceived) {
      controlChannel.broadcastAbort(
          encodeValue(FAILURE_PREFIX, String.valueOf(failure.getMessage())));
    }
  }
}
