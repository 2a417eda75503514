package dev.tutti.engine;

import dev.tutti.engine.buffer.BufferPool;
import dev.tutti.engine.buffer.LeaseTable;
import dev.tutti.engine.buffer.SynchronizedBufferPool;
import dev.tutti.engine.protocol.ContextRegistry;
import dev.tutti.engine.protocol.OperationRegistry;
import dev.tutti.engine.protocol.SequenceMatcher;
import dev.tutti.engine.protocol.TagMatcher;

/** Frees the memory that the engine's parts no longer need. Needs the engine's lock. */
record MemoryReclaimer(
    OperationRegistry operations,
    ContextRegistry contexts,
    SequenceMatcher sequenceMatcher,
    TagMatcher tagMatcher,
    BufferPool buffers,
    SynchronizedBufferPool codecBuffers,
    LeaseTable leases) {
  /** Frees what the program has dropped or closed. */
  void freeUnreferenced() {
    operations.freeUnusedMemory();
    contexts.removeCollected();
  }

  /** Frees what has not been used since the last call. */
  void trim() {
    buffers.trim();
    codecBuffers.trim();
    operations.trim();
    tagMatcher.removeEmptyQueues();
    sequenceMatcher.discardUnmatchableMessages();
  }

  void freeAll() {
    sequenceMatcher.discardMessages(_ -> true);
    tagMatcher.discardAllMessages();
    operations.freeUnusedMemory();
    buffers.close();
    codecBuffers.close();
    leases.close();
  }
}
