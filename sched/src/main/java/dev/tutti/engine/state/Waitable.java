package dev.tutti.engine.state;

/** Something that a caller makes progress for until it is complete. */
public interface Waitable {
  /** Safe from any thread, and does no work. */
  boolean isComplete();
}
