package dev.tutti.tests;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.aeron.common.RankDirectory;
import dev.tutti.launch.Setting;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** Runs {@code ./tutti}, or any other command, as a user would. */
public final class Command {
  public static final Path REPOSITORY_ROOT = Path.of("").toAbsolutePath().getParent();
  public static final Path TUTTI = REPOSITORY_ROOT.resolve("tutti");

  private final ProcessBuilder builder;
  private String input = "";
  private Duration timeout = Duration.ofSeconds(100);

  private Command(Stream<?> arguments) {
    builder =
        new ProcessBuilder(arguments.map(Object::toString).toList())
            .directory(REPOSITORY_ROOT.toFile());
    // Many tests end a job whose ranks sleep or compute, and must not wait for the default.
    builder.environment().put(Setting.GRACE_PERIOD.variable(), "1");
  }

  /** Each argument is a string, number or path. The working directory is the repository root. */
  public static Command of(Object... arguments) {
    return new Command(Stream.of(arguments));
  }

  public static Command tutti(Object... arguments) {
    return of(TUTTI).addArguments(arguments);
  }

  public Command addArguments(Object... arguments) {
    var command = new ArrayList<>(builder.command());
    Stream.of(arguments).forEach(argument -> command.add(argument.toString()));
    builder.command(command);
    return this;
  }

  public Command withDirectory(Path directory) {
    builder.directory(directory.toFile());
    return this;
  }

  public Command withVariable(String variable, Object value) {
    builder.environment().put(variable, value.toString());
    return this;
  }

  public Command withoutVariable(String variable) {
    builder.environment().remove(variable);
    return this;
  }

  public Command withInput(String text) {
    input = text;
    return this;
  }

  public Command withTimeout(Duration timeout) {
    this.timeout = timeout;
    return this;
  }

  public CommandResult run() {
    try (var running = start()) {
      return running.awaitExit();
    }
  }

  public RunningCommand start() {
    try {
      Path outputDirectory = Files.createTempDirectory("command");
      Process process =
          builder
              .redirectInput(Files.writeString(outputDirectory.resolve("in"), input).toFile())
              .redirectOutput(outputDirectory.resolve("out").toFile())
              .redirectError(outputDirectory.resolve("err").toFile())
              .start();
      return new RunningCommand(process, outputDirectory, timeout);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Sends a signal. {@code name} is as for {@code kill}, such as {@code TERM}. */
  public static void sendSignal(String name, long pid) {
    of("bash", "-c", "kill -" + name + " " + pid).run().assertSuccess();
  }

  /** Polls {@code condition}, and returns whether it became true within {@code timeout}. */
  public static boolean waitUntil(Duration timeout, BooleanSupplier condition) {
    long deadlineNs = System.nanoTime() + timeout.toNanos();
    while (!condition.getAsBoolean()) {
      if (System.nanoTime() - deadlineNs > 0) {
        return false;
      }
      try {
        Thread.sleep(10);
      } catch (InterruptedException e) {
        throw new AssertionError(e);
      }
    }
    return true;
  }

  /** The exit code, standard output and standard error of a command. */
  public record CommandResult(int exitCode, String out, String err) {
    public CommandResult assertSuccess() {
      assertThat(exitCode).as("exit code, after:%n%s%n%s", out, err).isZero();
      return this;
    }

    /** Asserts exit code 0 and empty standard error, and returns the lines of standard output. */
    public List<String> getLinesOfCleanRun() {
      assertThat(assertSuccess().err).as("standard error").isEmpty();
      return out.lines().toList();
    }

    /** Asserts a nonzero exit code, and returns standard error. */
    public String getErrorOfFailedRun() {
      assertThat(exitCode).as("exit code, after:%n%s%n%s", out, err).isNotZero();
      return err;
    }
  }

  /** Closing it kills the process and its descendants. */
  public record RunningCommand(Process process, Path outputDirectory, Duration timeout)
      implements AutoCloseable {
    public String readOutput() {
      return readStream("out");
    }

    public String readError() {
      return readStream("err");
    }

    /** Waits until standard output has {@code lineCount} lines, and returns all its lines. */
    public List<String> awaitLines(int lineCount) {
      BooleanSupplier hasEnoughLines =
          () -> readOutput().chars().filter(c -> c == '\n').count() >= lineCount;
      waitUntil(timeout, () -> !process.isAlive() || hasEnoughLines.getAsBoolean());
      assertThat(hasEnoughLines.getAsBoolean())
          .as("%d lines in:%n%s%n%s", lineCount, readOutput(), readError())
          .isTrue();
      return readOutput().lines().toList();
    }

    public CommandResult awaitExit() {
      boolean exited = waitUntil(timeout, () -> !process.isAlive());
      assertThat(exited)
          .as("exited within %s, after:%n%s%n%s", timeout, readOutput(), readError())
          .isTrue();
      return new CommandResult(process.exitValue(), readOutput(), readError());
    }

    @Override
    public void close() {
      if (process.isAlive()) {
        List<ProcessHandle> descendants = process.descendants().toList();
        process.destroy();
        waitUntil(Duration.ofSeconds(5), () -> !process.isAlive());
        process.destroyForcibly();
        descendants.forEach(ProcessHandle::destroyForcibly);
      }
      RankDirectory.delete(outputDirectory);
    }

    private String readStream(String stream) {
      try {
        return new String(Files.readAllBytes(outputDirectory.resolve(stream)), UTF_8);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
