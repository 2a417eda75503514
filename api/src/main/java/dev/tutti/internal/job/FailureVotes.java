package dev.tutti.internal.job;

import dev.tutti.TuttiException;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Encodes a failure as a vote's payload, for the ranks that only saw a loss before it. */
final class FailureVotes {
  /** Every rank receives every vote, so they must be short. */
  private static final int MAX_MESSAGE_LENGTH = 800;

  private static final int MAX_RANK_COUNT = 16;

  private FailureVotes() {}

  static String encode(TuttiException failure) {
    String ranks =
        failure.getRanks().stream()
            .limit(MAX_RANK_COUNT)
            .map(rank -> " " + rank)
            .collect(Collectors.joining());
    String message = String.valueOf(failure.getMessage());
    return failure.getKind()
        + ranks
        + "\n"
        + message.substring(0, Math.min(message.length(), MAX_MESSAGE_LENGTH));
  }

  static TuttiException decode(String payload) {
    String[] parts = payload.split("\n", 2);
    String[] header = parts[0].split(" ", -1);
    List<Integer> ranks = Stream.of(header).skip(1).map(Integer::valueOf).toList();
    return new TuttiException(TuttiException.Kind.valueOf(header[0]), ranks, parts[1], null);
  }
}
