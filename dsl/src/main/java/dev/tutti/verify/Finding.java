package dev.tutti.verify;

import dev.tutti.verify.model.FindingScope;
import java.util.List;

/**
 * The faults that the verifier found with one cause: the same kind of fault, in the same kind of
 * step, written by the same source lines.
 *
 * @param ranks the ranks involved, starting with the faulty one
 * @param steps the steps involved; for a deadlock, each cycle, in which a step waits for the next.
 *     For a wrong result, the first step whose value is wrong, and the other end of its message
 * @param text describes the first occurrence
 * @param count the number of occurrences
 * @param locations the source lines that wrote the steps, such as "Ring.java:12"; empty for an
 *     algorithm of the catalogue
 */
public record Finding(
    Fault fault,
    List<Integer> ranks,
    List<StepId> steps,
    String text,
    long count,
    List<String> locations) {
  /** The kinds of finding. */
  public enum Fault {
    /** A send without a receive, a receive without a send, or one message sent twice. */
    UNMATCHED,
    /** A send and its receive differ in size. */
    SIZE_MISMATCH,
    /** A step accesses memory outside its slot. */
    OUT_OF_BOUNDS,
    /** A step writes to the caller's memory outside the outputs. */
    STRAY_WRITE,
    /** A step's target partly overlaps what it reads. */
    OVERLAP,
    /** Steps wait for each other, at least if no message is buffered. */
    DEADLOCK,
    /** Two unordered steps access the same bytes, and one of them writes. */
    RACE,
    /** A step reads uninitialized memory. */
    UNWRITTEN_READ,
    /** A reduction starts or ends inside an element. */
    SPLIT_ELEMENT,
    /** An output is never written, or is computed from the wrong inputs. */
    WRONG_RESULT,
    /** An output combines the right inputs in the wrong order. */
    WRONG_ORDER,
    /** An output combines the right inputs in order, but not in the promised tree. */
    WRONG_TREE,
    /** A rank can leave a barrier before another has entered it. */
    EARLY_EXIT
  }

  /** Returns the text, followed by the source lines and the count. */
  @Override
  public String toString() {
    return text + FindingScope.format(locations, count, ranks);
  }
}
