package dev.tutti.launch.process;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/**
 * A standard stream of a JVM that runs several ranks under {@code tutti run}. It keeps each rank's
 * lines whole, as a pipe for each rank would. Threads that belong to no rank write unbuffered.
 */
public final class RankOutput extends OutputStream {
  /** The JVM flag that makes each line of a rank start with its label. */
  public static final String LABEL_FLAG = "-Ddev.tutti.labelled=true";

  /** Precedes such a label, so that the launcher adds no other. It occurs in no UTF-8 text. */
  public static final byte LABEL_MARKER = (byte) 0xFF;

  /** Longer lines are split, which bounds the memory for output without line terminators. */
  public static final int MAX_LINE_BYTES = 64 << 20;

  private static final InheritableThreadLocal<@Nullable Integer> THREAD_RANK =
      new InheritableThreadLocal<>();
  private static final List<RankOutput> INSTALLED_STREAMS = new CopyOnWriteArrayList<>();

  private final PrintStream destination;
  private final boolean labelled;
  private final Map<Integer, ByteArrayOutputStream> partialLinesByRank = new TreeMap<>();
  private boolean atLineStart = true;

  RankOutput(PrintStream destination, boolean labelled) {
    this.destination = destination;
    this.labelled = labelled;
  }

  /** Replaces {@link System#out} and {@link System#err}, before the program can keep either. */
  static void install() {
    System.setOut(wrapStream(System.out));
    System.setErr(wrapStream(System.err));
    Runtime.getRuntime()
        .addShutdownHook(
            Thread.ofPlatform().name("tutti-output-hook").unstarted(RankOutput::flushPartialLines));
  }

  private static PrintStream wrapStream(PrintStream stream) {
    var output = new RankOutput(stream, Boolean.getBoolean("dev.tutti.labelled"));
    INSTALLED_STREAMS.add(output);
    return new PrintStream(output, true, stream.charset());
  }

  /** Attributes the output of this thread, and of the threads that it creates, to {@code rank}. */
  public static void bindThread(int rank) {
    THREAD_RANK.set(rank);
  }

  /** Terminates and writes the last line of each rank, if it is incomplete. */
  public static void flushPartialLines() {
    INSTALLED_STREAMS.forEach(RankOutput::writePartialLines);
  }

  @Override
  public void write(int value) {
    write(new byte[] {(byte) value}, 0, 1);
  }

  @Override
  public synchronized void write(byte[] bytes, int offset, int length) {
    Integer rank = THREAD_RANK.get();
    int end = offset + length;
    if (rank == null) {
      destination.write(bytes, offset, length);
      atLineStart = length == 0 ? atLineStart : bytes[end - 1] == '\n';
    } else {
      for (int start = offset, index; start < end; start = index + 1) {
        ByteArrayOutputStream line =
            partialLinesByRank.computeIfAbsent(rank, _ -> new ByteArrayOutputStream());
        for (index = start; index < end && bytes[index] != '\n'; ) {
          index++;
        }
        line.write(bytes, start, index - start);
        if (index < end || line.size() >= MAX_LINE_BYTES) {
          writeLine(rank, line);
          partialLinesByRank.remove(rank);
        }
      }
    }
  }

  @Override
  public void flush() {
    destination.flush();
  }

  synchronized void writePartialLines() {
    partialLinesByRank.forEach(this::writeLine);
    partialLinesByRank.clear();
  }

  private void writeLine(int rank, ByteArrayOutputStream content) {
    var line = new ByteArrayOutputStream(content.size() + 16);
    if (!atLineStart) {
      line.write('\n');
    }
    if (labelled) {
      line.write(LABEL_MARKER);
      line.writeBytes(("[" + rank + "] ").getBytes(US_ASCII));
    }
    line.writeBytes(content.toByteArray());
    line.write('\n');
    destination.writeBytes(line.toByteArray());
    destination.flush();
    atLineStart = true;
  }
}
