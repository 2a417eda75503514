package dev.tutti.compile;

import dev.tutti.schedule.Opcode;
import dev.tutti.schedule.Schedule;
import dev.tutti.schedule.Step;
import dev.tutti.shaded.agrona.collections.Long2LongHashMap;

/**
 * The round of each message that one rank sends or receives in a call. Both ends of a message give
 * it the same round, and a message that depends on the arrival of another has a later round. So the
 * messages of one round, even of different calls, can be joined without a deadlock.
 */
public final class MessageRounds {
  /** The round of a message that has none, and is never joined. */
  public static final int NONE = -1;

  private final Long2LongHashMap roundsByMessage = new Long2LongHashMap(NONE);

  MessageRounds() {}

  /** Returns rounds under which no message is joined. */
  public static MessageRounds createEmpty() {
    return new MessageRounds();
  }

  public boolean isEmpty() {
    return roundsByMessage.isEmpty();
  }

  /** Returns the round of a send or a receive, or {@link #NONE}. */
  public int getRound(Step message) {
    return (int) roundsByMessage.get(computeKey(message));
  }

  void setRound(Step message, int round) {
    roundsByMessage.put(computeKey(message), round);
  }

  /**
   * Whether {@code schedule} has exactly these messages, and can send or post each one without a
   * message of the same or a later round. If that holds on every rank, a cycle through a joined
   * message would have to return to an earlier round, which no dependency does.
   */
  public boolean admits(Schedule schedule) {
    int[] endRounds = new int[schedule.size()];
    int messageCount = 0;
    for (int index = 0; index < endRounds.length; index++) {
      Step step = schedule.getInstruction(index).step();
      for (int earlier : step.after()) {
        endRounds[index] = Math.max(endRounds[index], endRounds[earlier]);
      }
      if (step.kind().isMessage()) {
        boolean isSend = step.kind() == Opcode.SEND;
        int round = getRound(step);
        int postRound = step.gate() == Step.UNGATED ? 0 : endRounds[step.gate()];
        if (round < (isSend ? endRounds[index] : postRound)) {
          return false;
        }
        endRounds[index] = Math.max(endRounds[index], isSend ? round : round + 1);
        messageCount++;
      }
    }
    return messageCount == roundsByMessage.size();
  }

  private static long computeKey(Step message) {
    long direction = message.kind() == Opcode.SEND ? 1 : 0;
    return (long) message.ordinal() << Integer.SIZE | (long) message.peer() << 1 | direction;
  }
}
