package dev.tutti.engine.control;

import dev.tutti.engine.state.Group;
import dev.tutti.transport.Transport;

/** Sends control messages. It never blocks, and needs the engine's lock. */
public interface ControlMessageSender {
  /** {@code jobRank} may be {@link Transport#ALL_RANKS}. */
  void send(int jobRank, ControlMessage message);

  /** Sends to the group's other members. */
  default void sendToGroup(Group group, ControlMessage message) {
    if (group.spansJob()) {
      send(Transport.ALL_RANKS, message);
    } else {
      for (int member = 0; member < group.size(); member++) {
        if (member != group.rank) {
          send(group.jobRank(member), message);
        }
      }
    }
  }
}
