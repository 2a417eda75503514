package dev.tutti.compile;

import dev.tutti.schedule.Schedule;

/**
 * One call of a batch, as the {@link BatchCompiler} takes it.
 *
 * @param schedule has no step of size {@link dev.tutti.schedule.Step#WHOLE_SLOT}
 * @param rounds of the messages that may be joined, which must admit {@code schedule} unless they
 *     are empty
 * @param longCallBytes the size of a call that is so long that no rank joins its messages, or 0
 * @param firstSlot the index of its slot 0 among the batch's slots
 * @param firstReducer the index of its reducer 0 among the batch's reducers
 * @param description its {@code toString} is like "barrier()"
 */
public record BatchMember(
    Schedule schedule,
    MessageRounds rounds,
    long longCallBytes,
    int firstSlot,
    int firstReducer,
    Object description) {}
