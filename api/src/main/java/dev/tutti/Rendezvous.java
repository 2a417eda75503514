package dev.tutti;

import dev.tutti.launch.rendezvous.DefaultRendezvous;
import java.util.List;
import java.util.function.Function;

/**
 * The information that a rank needs to join a job: its rank, the job's size, and one exchange of
 * strings. Tutti detects the common launchers; implement this interface to run under any other.
 */
public interface Rendezvous {
  int rank();

  int size();

  /**
   * Exchanges the ranks' bootstrap records. Called at most once, by the thread that joins the job.
   *
   * @param bootstrapRecord under 900 printable ASCII characters. It holds no secret, but it has the
   *     public key by which the others authenticate this rank, so it must arrive unaltered
   * @return the records of all ranks, in rank order
   */
  List<String> allGather(String bootstrapRecord);

  static Rendezvous of(int rank, int size, Function<String, List<String>> allGather) {
    return new DefaultRendezvous(rank, size, allGather, false, null);
  }
}
