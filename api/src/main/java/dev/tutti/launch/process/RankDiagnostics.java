package dev.tutti.launch.process;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** Describes what this process is doing: its jobs' pending calls, and the program's stacks. */
public final class RankDiagnostics {
  private static final int MAX_FRAME_COUNT = 64;
  private static final Pattern LIBRARY_CLASS = Pattern.compile("(dev\\.tutti|net\\.openhft)\\..*");

  /** The generated and reflective frames that {@code Thread.getAllStackTraces} does not hide. */
  private static final Pattern OMITTED_CLASS =
      Pattern.compile("(java\\.lang\\.invoke|jdk\\.internal\\.reflect)\\..*|.*\\$\\$Lambda.*");

  /** One for each open job. */
  private static final List<Supplier<String>> PENDING_CALL_SOURCES = new CopyOnWriteArrayList<>();

  private RankDiagnostics() {}

  /** {@code source} is called on another thread, and must not block. */
  public static void registerPendingCalls(Supplier<String> source) {
    PENDING_CALL_SOURCES.add(source);
  }

  public static void unregisterPendingCalls(Supplier<String> source) {
    PENDING_CALL_SOURCES.remove(source);
  }

  static String createReport() {
    var report = new StringJoiner("\n");
    if (PENDING_CALL_SOURCES.isEmpty()) {
      report.add("No job is open");
    }
    PENDING_CALL_SOURCES.forEach(source -> report.add(source.get().stripTrailing()));
    Thread.getAllStackTraces().entrySet().stream()
        .filter(entry -> isProgramThread(entry.getKey(), entry.getValue()))
        .sorted(Map.Entry.comparingByKey(Comparator.comparingLong(Thread::threadId)))
        .forEach(entry -> report.add(formatStack(entry.getKey(), entry.getValue())));
    return report.toString();
  }

  /** Excludes the daemon threads that run only the JDK's or Tutti's code. */
  private static boolean isProgramThread(Thread thread, StackTraceElement[] frames) {
    return (!thread.isDaemon() && frames.length > 0)
        || Arrays.stream(frames).anyMatch(RankDiagnostics::isProgramFrame);
  }

  private static boolean isProgramFrame(StackTraceElement frame) {
    return frame.getModuleName() == null && !LIBRARY_CLASS.matcher(frame.getClassName()).matches();
  }

  private static String formatStack(Thread thread, StackTraceElement[] frames) {
    var text = new StringJoiner("\n  ");
    text.add("Thread \"%s\" (%s)".formatted(thread.getName(), thread.getState()));
    List<StackTraceElement> visibleFrames =
        Arrays.stream(frames)
            .filter(frame -> !OMITTED_CLASS.matcher(frame.getClassName()).matches())
            .toList();
    visibleFrames.stream().limit(MAX_FRAME_COUNT).forEach(frame -> text.add(formatFrame(frame)));
    if (visibleFrames.size() > MAX_FRAME_COUNT) {
      text.add("... " + (visibleFrames.size() - MAX_FRAME_COUNT) + " more");
    }
    return text.toString();
  }

  /** Omits the class loader and the module. */
  private static String formatFrame(StackTraceElement frame) {
    return "at "
        + new StackTraceElement(
            frame.getClassName(),
            frame.getMethodName(),
            frame.getFileName(),
            frame.getLineNumber());
  }
}
