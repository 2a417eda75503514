package dev.tutti.launch.process;

/** Tells a shutdown hook why it runs. */
public final class Signals {
  private Signals() {}

  /** The JDK runs the hooks from a thread that it names after the signal. */
  public static boolean isHandlingSigterm() {
    return Thread.getAllStackTraces().keySet().stream()
        .anyMatch(thread -> thread.getName().equals("SIGTERM handler"));
  }
}
