package dev.tutti.launch.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tutti.TuttiException;
import dev.tutti.aeron.common.RankDirectory;
import dev.tutti.launch.check.LaunchException;
import dev.tutti.launch.check.PrivateDirectory;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.util.Optional;

/**
 * Why a rank's process failed. One exception fails every rank, so under {@code tutti run} each rank
 * writes a report, and the launcher prints only the one that is closest to the root cause.
 */
public record RankFailureReport(FailureRole role, String description) {
  private static final int MAX_CAUSE_DEPTH = 100;

  /** Ordered by distance from the root cause, closest first. */
  public enum FailureRole {
    /** The program's own code threw on this rank. */
    PROGRAM_FAILED,
    /** A call failed on this rank, and the stack trace shows which. */
    CALL_FAILED,
    /** Tutti reported another rank's failure. */
    REMOTE_FAILURE
  }

  /** Reports {@code thrown}, and exits the JVM with status 1. */
  public static void reportAndExit(Throwable thrown) {
    RankFailureReport report = createReport(thrown);
    if (!RankAssignment.findCurrent().map(report::writeReport).orElse(false)) {
      System.err.println("tutti: " + report.description);
    }
    System.exit(1);
  }

  public static Optional<RankFailureReport> readReport(RankAssignment assignment)
      throws IOException {
    try {
      String[] parts =
          new String(Files.readAllBytes(assignment.getFailureReportFile()), UTF_8).split("\n", 2);
      return parts.length < 2
          ? Optional.empty()
          : Optional.of(new RankFailureReport(FailureRole.valueOf(parts[0]), parts[1]));
    } catch (NoSuchFileException _) {
      return Optional.empty();
    }
  }

  /** Called by the launcher before it starts a process, which may be a rank's second. */
  public static void deleteReport(RankAssignment assignment) throws IOException {
    Files.deleteIfExists(assignment.getFailureReportFile());
  }

  private static RankFailureReport createReport(Throwable thrown) {
    Throwable root = thrown;
    for (int depth = 0; root.getCause() != null && depth < MAX_CAUSE_DEPTH; depth++) {
      root = root.getCause();
    }
    FailureRole role =
        root instanceof TuttiException ? FailureRole.CALL_FAILED : FailureRole.PROGRAM_FAILED;
    if (!(thrown instanceof TuttiException)) {
      String subject =
          RankAssignment.findCurrent().map(RankAssignment::describeProcess).orElse("The program");
      return new RankFailureReport(role, subject + " threw " + formatStackTrace(thrown));
    }
    String message = String.valueOf(thrown.getMessage());
    Throwable cause = thrown.getCause();
    if (cause == null) {
      return new RankFailureReport(FailureRole.REMOTE_FAILURE, message);
    }
    // The message often ends with the cause's text, which the stack trace would repeat.
    String prefix =
        message.endsWith(cause.toString())
            ? message.substring(0, message.length() - cause.toString().length())
            : message + "\nCaused by: ";
    return new RankFailureReport(role, prefix + formatStackTrace(cause));
  }

  private static String formatStackTrace(Throwable thrown) {
    var text = new StringWriter();
    thrown.printStackTrace(new PrintWriter(text));
    return text.toString().stripTrailing();
  }

  private boolean writeReport(RankAssignment assignment) {
    if (!LauncherMonitor.isLauncherAlive(assignment)) {
      // This process may exit before its monitor thread cleans up.
      RankDirectory.delete(assignment.directory());
      return false;
    }
    try {
      PrivateDirectory.create(assignment.directory());
      Files.write(assignment.getFailureReportFile(), (role + "\n" + description).getBytes(UTF_8));
      return true;
    } catch (IOException | LaunchException _) {
      return false; // The failure may be a full disk.
    }
  }
}
