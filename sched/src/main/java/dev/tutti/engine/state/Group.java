package dev.tutti.engine.state;

import dev.tutti.hash.Hashes;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The ranks of a communicator. A failure applies to all of its contexts. */
public final class Group {
  public final long id;
  final String name;
  public final int[] members;
  public final int rank;
  public final MatchContext rootContext;
  public @Nullable GroupFailure failure;
  public @Nullable OperationObserver observer;

  /** Whether any of its contexts collects statistics. */
  public boolean hasStatistics;

  /** When a member last announced a diagnosis of that kind; null if none has. */
  public @Nullable Long stallAnnouncedNs;

  public @Nullable Long timeoutAnnouncedNs;

  private final long splitId;
  private final long membershipHash;
  private final int[] ranksByJobRank;

  public Group(
      long splitId,
      int color,
      String name,
      int[] members,
      int jobRank,
      int jobSize,
      long firstSequence) {
    this.splitId = splitId;
    this.id = Hashes.mix(splitId, color);
    this.name = name;
    this.members = members;
    membershipHash = Arrays.stream(members).mapToLong(member -> Hashes.mix(1, member)).sum();
    ranksByJobRank = new int[jobSize];
    Arrays.fill(ranksByJobRank, -1);
    for (int r = 0; r < members.length; r++) {
      ranksByJobRank[members[r]] = r;
    }
    rank = ranksByJobRank[jobRank];
    rootContext = new MatchContext(id, () -> "communicator " + name, this, firstSequence);
  }

  /** The same for all the groups that one split has made. */
  public long getSplitId() {
    return splitId;
  }

  /** The same for all groups of the same ranks. */
  public long getMembershipHash() {
    return membershipHash;
  }

  public String name() {
    return name;
  }

  public int rank() {
    return rank;
  }

  public int size() {
    return members.length;
  }

  /** A member's rank in the whole job. */
  public int jobRank(int rank) {
    return members[rank];
  }

  /** The context of the communicator's own calls. */
  public MatchContext rootContext() {
    return rootContext;
  }

  /** The rank in this group, or -1 if {@code jobRank} is not a member. */
  public int rankOf(int jobRank) {
    return ranksByJobRank[jobRank];
  }

  /** Whether every rank of {@code other} is a rank of this group. */
  public boolean contains(Group other) {
    return this == other
        || spansJob()
        || Arrays.stream(other.members).allMatch(member -> rankOf(member) >= 0);
  }

  public boolean spansJob() {
    return members.length == ranksByJobRank.length;
  }
}
