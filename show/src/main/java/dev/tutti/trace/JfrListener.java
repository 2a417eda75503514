package dev.tutti.trace;

import dev.tutti.engine.Engine;
import jdk.jfr.FlightRecorder;
import jdk.jfr.FlightRecorderListener;

/** Attaches a {@link JfrObserver} only when JFR is initialized, so it costs nothing until then. */
public final class JfrListener implements FlightRecorderListener {
  private final Engine engine;
  private final int rank;

  private JfrListener(Engine engine, int rank) {
    this.engine = engine;
    this.rank = rank;
  }

  public static JfrListener start(Engine engine, int rank) {
    var listener = new JfrListener(engine, rank);
    FlightRecorder.addListener(listener);
    return listener;
  }

  @Override
  public void recorderInitialized(FlightRecorder recorder) {
    // The first registration is slow, so it must not happen under the engine's lock.
    FlightRecorder.register(JfrObserver.OperationEvent.class);
    engine.addObserver(new JfrObserver(rank));
  }

  public void stop() {
    FlightRecorder.removeListener(this);
  }
}
