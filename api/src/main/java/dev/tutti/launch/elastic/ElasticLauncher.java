package dev.tutti.launch.elastic;

import dev.tutti.internal.membership.Member;
import dev.tutti.internal.membership.tcp.MemberDirectory;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;

/** What a process of an elastic job needs from its launcher. Any thread may close it. */
public interface ElasticLauncher extends Closeable {
  /**
   * How to reach the job.
   *
   * @param founders the members of round 0, or none if this process replaces a lost one
   * @param replacing whether the launcher may replace a process; equal for all members
   */
  record JobRoster(MemberDirectory directory, List<Member> founders, boolean replacing) {}

  /** Announces this process, which listens on {@code port}, and waits for the other founders. */
  JobRoster join(int port) throws IOException;

  /** Called on a replacement, once a decision has included it. */
  default void reportAdmission() throws IOException {}

  /** Waits for the processes that replace those missing from {@code members}, if any will. */
  default List<Member> awaitReplacements(List<Member> members) throws IOException {
    return List.of();
  }

  /** Reports a loss on standard error. {@code isFirstMember} holds on one survivor. */
  default void logLoss(List<Member> lost, boolean isFirstMember) {}

  /** Called when the job has ended, after which this process's exit is no longer a loss. */
  default void reportJobEnd() {}

  @Override
  default void close() {}
}
