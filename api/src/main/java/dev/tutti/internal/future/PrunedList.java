package dev.tutti.internal.future;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Predicate;

/** An append-only list that drops its obsolete elements whenever its size has doubled. */
final class PrunedList<E> implements Iterable<E> {
  private static final int MIN_PRUNE_SIZE = 16;

  private final List<E> elements = new ArrayList<>(2);
  private final Predicate<E> isObsolete;
  private int pruneSize = MIN_PRUNE_SIZE;

  PrunedList(Predicate<E> isObsolete) {
    this.isObsolete = isObsolete;
  }

  void add(E element) {
    if (elements.size() == pruneSize) {
      elements.removeIf(isObsolete);
      pruneSize = Math.max(MIN_PRUNE_SIZE, 2 * elements.size());
    }
    elements.add(element);
  }

  @Override
  public Iterator<E> iterator() {
    return elements.iterator();
  }
}
