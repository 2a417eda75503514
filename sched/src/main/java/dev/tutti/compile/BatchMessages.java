package dev.tutti.compile;

import dev.tutti.compile.DagVertex.MessageId;
import dev.tutti.schedule.Instruction;
import dev.tutti.schedule.Opcode;
import dev.tutti.schedule.Schedule;
import dev.tutti.shaded.agrona.collections.Int2IntCounterMap;
import dev.tutti.shaded.agrona.collections.Long2ObjectHashMap;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * Decides which messages of a batch are joined, and numbers those that remain. It uses only what
 * both ends of a message know: its call, ordinal, size and round. So both ends decide alike.
 */
final class BatchMessages {
  /** Parts are sorted so that each starts at a multiple of its size, up to this. */
  private static final long MAX_PART_ALIGNMENT = 64;

  /** A send or a receive of one call. */
  record CallMessage(int callIndex, Instruction instruction) {}

  /** A message of the merged schedule. Its parts are stored in order, with no gap. */
  record MergedMessage(boolean isSend, MessageId id, List<CallMessage> parts) {}

  private BatchMessages() {}

  /** Joins the messages of at most {@code maxPartBytes} that share a peer, direction and round. */
  static List<MergedMessage> joinMessages(List<BatchMember> members, long maxPartBytes) {
    List<MergedMessage> messages = new ArrayList<>();
    var messageCountsByChannel = new Int2IntCounterMap(0);
    var joinedByRound = new Long2ObjectHashMap<MergedMessage>();
    for (int callIndex = 0; callIndex < members.size(); callIndex++) {
      BatchMember member = members.get(callIndex);
      for (Instruction instruction : listMessages(member.schedule())) {
        boolean isSend = instruction.kind() == Opcode.SEND;
        int channel = 2 * instruction.peer() + (isSend ? 1 : 0);
        int round = member.rounds().getRound(instruction.step());
        boolean isJoinable = round != MessageRounds.NONE && instruction.bytes() <= maxPartBytes;
        long key = (long) round << Integer.SIZE | channel;
        MergedMessage message = isJoinable ? joinedByRound.get(key) : null;
        if (message == null) {
          var id =
              new MessageId(instruction.peer(), messageCountsByChannel.getAndIncrement(channel));
          message = new MergedMessage(isSend, id, new ArrayList<>(1));
          messages.add(message);
          if (isJoinable) {
            joinedByRound.put(key, message);
          }
        }
        message.parts.add(new CallMessage(callIndex, instruction));
      }
    }
    for (MergedMessage message : messages) {
      message.parts.sort(Comparator.comparingLong(BatchMessages::getAlignment).reversed());
    }
    return messages;
  }

  /** In order of ordinal, since the two ends may order their steps differently. */
  private static List<Instruction> listMessages(Schedule schedule) {
    List<Instruction> messages = new ArrayList<>();
    for (int index = 0; index < schedule.size(); index++) {
      if (schedule.getInstruction(index).kind().isMessage()) {
        messages.add(schedule.getInstruction(index));
      }
    }
    messages.sort(Comparator.comparingInt(Instruction::ordinal));
    return messages;
  }

  private static long getAlignment(CallMessage part) {
    return Long.lowestOneBit(part.instruction.bytes() | MAX_PART_ALIGNMENT);
  }
}
