package dev.tutti.internal.future;

import dev.tutti.engine.state.Group;
import org.jspecify.annotations.Nullable;

/**
 * The call from whose future a stage is derived.
 *
 * @param group null if the stage combines no future of Tutti's
 * @param id the same on every rank of {@code group}; {@link #NO_ID} unless it is one collective
 * @param attachCounts how many callbacks each site has attached to its future and derived stages
 */
record ParentCall(@Nullable Group group, long id, OccurrenceCounter attachCounts) {
  static final long NO_ID = 0;

  ParentCall(@Nullable Group group, long id) {
    this(group, id, new OccurrenceCounter());
  }
}
