package dev.tutti.tests.show;

import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.Gson;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;

/** The events of a trace, as a Chrome trace viewer parses them. */
record ChromeTrace(List<ChromeEvent> traceEvents) {
  record ChromeEvent(
      String ph,
      String cat,
      String name,
      int pid,
      long tid,
      BigDecimal ts,
      BigDecimal dur,
      long id,
      Map<String, Object> args) {
    BigDecimal end() {
      return ts.add(dur);
    }
  }

  /** Checks that slices nest, and that each flow leads forward in time from a send to a receive. */
  static ChromeTrace read(Path file) throws IOException {
    ChromeTrace trace = new Gson().fromJson(Files.readString(file), ChromeTrace.class);
    var threads = trace.getEvents("X").stream().collect(groupingBy(ChromeEvent::tid));
    threads.values().forEach(ChromeTrace::assertNested);
    var finishes = trace.getEvents("f").stream().collect(groupingBy(ChromeEvent::id));
    assertThat(finishes).hasSameSizeAs(trace.getEvents("s"));
    var starts =
        trace.getSlices("step").stream().collect(groupingBy(slice -> List.of(slice.tid, slice.ts)));
    for (ChromeEvent start : trace.getEvents("s")) {
      ChromeEvent finish = finishes.get(start.id).getFirst();
      assertThat(finish.ts).isGreaterThan(start.ts);
      assertThat(starts.get(List.of(start.tid, start.ts)).getFirst().name)
          .isEqualTo("send to " + (finish.pid - 1));
      assertThat(starts.get(List.of(finish.tid, finish.ts)).getFirst().name)
          .endsWith(" from " + (start.pid - 1));
    }
    return trace;
  }

  List<ChromeEvent> getEvents(String phase) {
    return traceEvents.stream().filter(event -> event.ph.equals(phase)).toList();
  }

  List<ChromeEvent> getSlices(String category) {
    return getEvents("X").stream().filter(event -> event.cat.equals(category)).toList();
  }

  private static void assertNested(List<ChromeEvent> slices) {
    Deque<ChromeEvent> open = new ArrayDeque<>();
    for (ChromeEvent slice :
        slices.stream().sorted(Comparator.comparing(ChromeEvent::ts)).toList()) {
      while (!open.isEmpty() && open.peek().end().compareTo(slice.ts) < 0) {
        open.pop();
      }
      assertThat(slice.dur).isNotNegative();
      if (!open.isEmpty()) {
        assertThat(slice.end()).isLessThanOrEqualTo(open.peek().end());
      }
      open.push(slice);
    }
  }
}
