package dev.tutti.engine.fault;

import dev.tutti.engine.control.ControlMessage;
import dev.tutti.engine.control.ControlMessageSender;
import dev.tutti.engine.state.Group;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/** Prints stall reports, once for all the ranks that find the same stall. */
public final class StallReporter {
  private record PrintedReport(long printedNs, long elapsedNs) {}

  private final int rank;
  private final ControlMessageSender controlSender;
  private final LongSupplier clockNs;
  private final Consumer<String> printer;
  private final Map<String, PrintedReport> printedByCause = new HashMap<>();

  /** {@code printer} is called under the engine's lock, so it must not block. */
  public StallReporter(
      int rank,
      ControlMessageSender controlSender,
      LongSupplier clockNs,
      Consumer<String> printer) {
    this.rank = rank;
    this.controlSender = controlSender;
    this.clockNs = clockNs;
    this.printer = printer;
  }

  /**
   * Rank 0 prints for all ranks if it is reachable, and otherwise the group's lowest other rank.
   */
  void report(ControlMessage.StallReport stall, Group group, boolean anyRankReplied) {
    if (rank != 0 && anyRankReplied) {
      controlSender.send(0, stall);
    } else if (Arrays.stream(group.members).noneMatch(member -> member > 0 && member < rank)) {
      print(stall);
    }
  }

  /** Prints the report, unless one with the same cause was printed recently. */
  public void print(ControlMessage.StallReport stall) {
    long nowNs = clockNs.getAsLong();
    // A stall is due again once it has lasted twice as long; the margin allows for slow replies.
    printedByCause.values().removeIf(old -> nowNs - old.printedNs > old.elapsedNs / 4 * 3);
    PrintedReport previous = printedByCause.get(stall.causeKey());
    if (previous == null || nowNs - previous.printedNs > stall.elapsedNs()) {
      printedByCause.put(stall.causeKey(), new PrintedReport(nowNs, stall.elapsedNs()));
      printer.accept(stall.report());
    }
  }
}
