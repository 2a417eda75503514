package dev.tutti.launch.rendezvous;

import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;

/**
 * Limits blocking reads: closes their channel after a delay, unless this object is closed first.
 */
public record ReadTimeout(Thread thread) implements AutoCloseable {
  public static ReadTimeout closeAfter(Closeable channel, Duration delay) {
    Runnable closeTask =
        () -> {
          try {
            Thread.sleep(delay);
            channel.close();
          } catch (InterruptedException | IOException _) {
            // In both cases no read is still blocked.
          }
        };
    return new ReadTimeout(
        Thread.ofPlatform().daemon().name("tutti-read-timeout").start(closeTask));
  }

  @Override
  public void close() {
    thread.interrupt();
  }
}
