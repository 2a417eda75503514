package dev.tutti.internal.membership;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The members to which one member's links have failed. */
final class FailedLinks {
  private final Map<Member, LinkFailure> failures = new HashMap<>();

  /** Returns false if the link had failed before. */
  boolean add(Member member, LinkFailure failure) {
    return failures.putIfAbsent(member, failure) == null;
  }

  boolean contains(Member member) {
    return failures.containsKey(member);
  }

  List<Member> selectReachable(List<Member> members) {
    return members.stream().filter(member -> !contains(member)).toList();
  }

  int countUnreachable(List<Member> members) {
    return (int)
        members.stream().filter(member -> failures.get(member) == LinkFailure.UNREACHABLE).count();
  }
}
