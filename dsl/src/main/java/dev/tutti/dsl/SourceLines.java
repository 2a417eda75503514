package dev.tutti.dsl;

import java.lang.StackWalker.StackFrame;
import java.util.ArrayList;
import java.util.List;

/** Records, for each vertex of a DAG, the line of the user's algorithm that added it. */
final class SourceLines {
  private static final String DSL_PACKAGE = SourceLines.class.getPackageName();
  private static final String CATALOGUE_PACKAGE = DSL_PACKAGE.replaceFirst("dsl$", "algorithms");

  private final List<String> locations = new ArrayList<>();
  private boolean isCatalogueAlgorithm;

  /** Assigns the caller's line to the vertices up to {@code vertex} that have none yet. */
  void recordThrough(int vertex) {
    if (isCatalogueAlgorithm || vertex < locations.size()) {
      return;
    }
    StackFrame frame =
        StackWalker.getInstance()
            .walk(frames -> frames.filter(SourceLines::isAlgorithmFrame).findFirst())
            .orElseThrow();
    isCatalogueAlgorithm = frame.getClassName().startsWith(CATALOGUE_PACKAGE + ".");
    String location = frame.getFileName() + ":" + frame.getLineNumber();
    while (locations.size() <= vertex) {
      locations.add(location);
    }
  }

  /** Returns a location such as "Ring.java:12" per vertex; nothing for a catalogue algorithm. */
  List<String> toList() {
    return isCatalogueAlgorithm ? List.of() : locations;
  }

  private static boolean isAlgorithmFrame(StackFrame frame) {
    return !frame.getClassName().startsWith(DSL_PACKAGE + ".")
        && !frame.getClassName().startsWith("java.");
  }
}
