package dev.tutti.dsl;

import dev.tutti.compile.Dag;
import java.util.ArrayList;
import java.util.List;

/**
 * A handle on a recorded step. Steps that access the same memory are ordered automatically; use a
 * task for other dependencies, as in a barrier or a sliding window.
 */
public final class Task {
  private final Dag.Builder dag;
  private final List<Integer> first;
  private final List<Integer> last;

  Task(Dag.Builder dag, List<Integer> vertices) {
    this(dag, vertices, vertices);
  }

  private Task(Dag.Builder dag, List<Integer> first, List<Integer> last) {
    this.dag = dag;
    this.first = first;
    this.last = last;
  }

  /** Creates a task without steps, which is complete when its dependencies are. */
  static Task empty(Dag.Builder dag) {
    return new Task(dag, List.of(), new ArrayList<>(0));
  }

  /** Makes this task depend on {@code earlier}. A receive is not posted until they are complete. */
  public Task after(Task... earlier) {
    return after(List.of(earlier));
  }

  public Task after(List<Task> earlier) {
    if (earlier.isEmpty()) {
      return this;
    }
    List<Integer> vertices = new ArrayList<>();
    for (Task task : earlier) {
      if (task.dag != dag) {
        throw new IllegalArgumentException(
            "a task can only wait for tasks of its own rank and call");
      }
      vertices.addAll(task.last);
    }
    for (int vertex : first) {
      dag.addDependencies(vertex, vertices);
    }
    if (first.isEmpty()) {
      last.addAll(vertices);
    }
    return this;
  }

  /**
   * Declares that this pack or unpack shares no item with a concurrent step, unless both only read
   * it. No dependencies are then derived from its field.
   */
  public Task disjoint() {
    for (int vertex : first) {
      dag.markDisjoint(vertex);
    }
    return this;
  }

  /** Returns a task that starts with this one and is complete when {@code end} is. */
  Task extendTo(Task end) {
    return new Task(dag, first, end.last);
  }
}
