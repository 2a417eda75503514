package dev.tutti.cli.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tutti.launch.process.RankAssignment;
import dev.tutti.launch.process.RankOutput;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** Merges the ranks' output, line by line, without decoding it. */
final class OutputMultiplexer {
  /** After a rank exits, a pipe that is idle for this long is held open by a descendant. */
  private static final long DRAIN_IDLE_TIMEOUT_MS = 500;

  private final OutputStream stdout;
  private final OutputStream stderr;
  private final boolean labelled;
  private final List<StreamForwarder> forwarders = new ArrayList<>();
  private CompletableFuture<?> lastQueuedMessage = CompletableFuture.completedFuture("");

  OutputMultiplexer(OutputStream stdout, OutputStream stderr, boolean labelled) {
    this.stdout = stdout;
    this.stderr = stderr;
    this.labelled = labelled;
  }

  /** Forwards a JVM's streams. A forwarder thread calls {@code onWriteFailure} if a write fails. */
  void attachProcess(
      RankAssignment assignment, Process process, Consumer<OutputFailure> onWriteFailure) {
    String ranks =
        assignment.rank() + (assignment.isSharedJvm() ? "-" + assignment.getLastRank() : "");
    var label =
        new LineLabel(
            (labelled ? "[" + ranks + "] " : "").getBytes(UTF_8),
            labelled && assignment.isSharedJvm());
    forwarders.add(
        new StreamForwarder(
                process.getInputStream(), stdout, "standard output", label, onWriteFailure)
            .start());
    forwarders.add(
        new StreamForwarder(
                process.getErrorStream(), stderr, "standard error", label, onWriteFailure)
            .start());
  }

  void printMessage(String message) throws IOException {
    writeLines(stderr, ("tutti: " + message + "\n").getBytes(UTF_8));
  }

  /** Prints from another thread, since a reader that has stopped must not block supervision. */
  void queueMessage(String message) {
    lastQueuedMessage =
        lastQueuedMessage.thenRunAsync(
            () -> {
              try {
                printMessage(message);
              } catch (IOException _) {
                // The job can go on without its log.
              }
            },
            Thread.ofPlatform().daemon().name("tutti-output")::start);
  }

  /** Forwards the remaining output of exited ranks. Waits for a slow reader unless cancelled. */
  void drainOutput(BooleanSupplier isCancelled) throws InterruptedException {
    long idleSinceNs = System.nanoTime();
    for (StreamForwarder forwarder : forwarders) {
      while (!forwarder.thread.join(Duration.ofMillis(20))) {
        if (forwarder.writing && !isCancelled.getAsBoolean()) {
          idleSinceNs = System.nanoTime();
        } else if (System.nanoTime() - idleSinceNs > DRAIN_IDLE_TIMEOUT_MS * 1_000_000) {
          break;
        }
      }
    }
    forwarders.clear();
    while (!lastQueuedMessage.isDone()
        && (!isCancelled.getAsBoolean()
            || System.nanoTime() - idleSinceNs < DRAIN_IDLE_TIMEOUT_MS * 1_000_000)) {
      Thread.sleep(20);
    }
  }

  /** Both streams share one lock, because they often have the same destination. */
  private synchronized void writeLines(OutputStream destination, byte[] lines) throws IOException {
    destination.write(lines);
    destination.flush();
  }

  /** If {@code linesMayHaveLabels}, a rank's line has a label from its {@link RankOutput}. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record LineLabel(byte[] text, boolean linesMayHaveLabels) {
    void writeLabelledLine(ByteArrayOutputStream output, byte[] line) {
      if (linesMayHaveLabels && line.length > 0 && line[0] == RankOutput.LABEL_MARKER) {
        output.write(line, 1, line.length - 1);
      } else {
        output.writeBytes(text);
        output.writeBytes(line);
      }
      output.write('\n');
    }
  }

  private final class StreamForwarder {
    private final InputStream source;
    private final OutputStream destination;
    private final String streamName;
    private final LineLabel label;
    private final Thread thread;
    private final ByteArrayOutputStream partialLine = new ByteArrayOutputStream();
    private volatile boolean writing;

    StreamForwarder(
        InputStream source,
        OutputStream destination,
        String streamName,
        LineLabel label,
        Consumer<OutputFailure> onWriteFailure) {
      this.source = source;
      this.destination = destination;
      this.streamName = streamName;
      this.label = label;
      this.thread =
          Thread.ofPlatform()
              .daemon()
              .name("tutti-output")
              .unstarted(() -> forwardUntilEof(onWriteFailure));
    }

    StreamForwarder start() {
      thread.start();
      return this;
    }

    private void forwardUntilEof(Consumer<OutputFailure> onWriteFailure) {
      try (source) {
        var chunk = new byte[1 << 16];
        for (int byteCount; (byteCount = source.read(chunk)) >= 0; ) {
          forwardChunk(chunk, byteCount);
        }
        if (partialLine.size() > 0) {
          forwardChunk(new byte[] {'\n'}, 1);
        }
      } catch (IOException e) {
        onWriteFailure.accept(new OutputFailure(streamName, e));
      }
    }

    private void forwardChunk(byte[] chunk, int byteCount) throws IOException {
      writing = true;
      var completeLines = new ByteArrayOutputStream();
      int start = 0;
      for (int i = 0; i < byteCount; i++) {
        if (chunk[i] == '\n' || partialLine.size() + i - start >= RankOutput.MAX_LINE_BYTES) {
          partialLine.write(chunk, start, i - start);
          label.writeLabelledLine(completeLines, partialLine.toByteArray());
          partialLine.reset();
          start = chunk[i] == '\n' ? i + 1 : i;
        }
      }
      partialLine.write(chunk, start, byteCount - start);
      if (completeLines.size() > 0) {
        writeLines(destination, completeLines.toByteArray());
      }
      writing = false;
    }
  }
}
