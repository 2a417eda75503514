package dev.tutti.tests.reference;

import dev.tutti.data.Span;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/** A span whose bytes a test reads and writes without the code under test. */
public interface TestMemory {
  Span span();

  void write(byte[] bytes);

  /** Fails if memory between or around the span's elements has changed. */
  byte[] read();

  record Contiguous(Span span) implements TestMemory {
    @Override
    public void write(byte[] bytes) {
      span.segment().copyFrom(MemorySegment.ofArray(bytes));
    }

    @Override
    public byte[] read() {
      return span.segment().toArray(ValueLayout.JAVA_BYTE);
    }
  }
}
