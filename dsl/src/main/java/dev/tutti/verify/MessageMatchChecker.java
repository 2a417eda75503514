package dev.tutti.verify;

import static dev.tutti.verify.model.ScheduleGraph.NONE;

import dev.tutti.schedule.Opcode;
import dev.tutti.verify.Finding.Fault;
import dev.tutti.verify.model.ScheduleGraph;
import java.util.Arrays;

/** Pairs every send with its receive. */
final class MessageMatchChecker {
  private MessageMatchChecker() {}

  /** Returns, by vertex, the receive of each send and the send of each receive. */
  static int[] matchMessages(ScheduleGraph graph, FindingCollector findings) {
    int[] partners = new int[graph.vertices()];
    Arrays.fill(partners, NONE);
    for (int send = 0; send < partners.length; send++) {
      if (graph.kind(send) != Opcode.SEND) {
        continue;
      }
      int receive = graph.receiver(send);
      if (receive == NONE) {
        findings.add(Fault.UNMATCHED, "has no receive", send);
      } else if (partners[receive] != NONE) {
        String text = "repeats the message of " + graph.describe(partners[receive]);
        findings.add(Fault.UNMATCHED, text, send, partners[receive]);
      } else {
        partners[send] = receive;
        partners[receive] = send;
        if (graph.bytes(send) != graph.bytes(receive)) {
          String text = "differs in size from " + graph.describe(receive);
          findings.add(Fault.SIZE_MISMATCH, text, send, receive);
        }
      }
    }
    for (int receive = 0; receive < partners.length; receive++) {
      if (graph.kind(receive).isReceive() && partners[receive] == NONE) {
        findings.add(Fault.UNMATCHED, "has no send", receive);
      }
    }
    return partners;
  }
}
