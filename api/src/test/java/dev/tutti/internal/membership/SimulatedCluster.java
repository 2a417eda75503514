package dev.tutti.internal.membership;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;

/**
 * Processes that run the real {@link Agreement}, on links whose deliveries a seed interleaves. Each
 * process votes in every round up to the last, and then exits.
 */
final class SimulatedCluster {
  enum ProcessState {
    RUNNING,
    FINISHED,
    EXCLUDED,
    KILLED
  }

  /** The events on their way from one process to another. */
  static final class Channel {
    final SimulatedProcess source;
    final SimulatedProcess destination;
    final Deque<Runnable> events = new ArrayDeque<>();
    boolean ended;

    Channel(SimulatedProcess source, SimulatedProcess destination) {
      this.source = source;
      this.destination = destination;
    }

    void end(LinkFailure failure) {
      if (!ended) {
        ended = true;
        events.add(() -> destination.agreement.onLinkFailed(source.member, failure));
      }
    }
  }

  final class SimulatedProcess implements AgreementNetwork, AgreementListener {
    final Member member;
    final Agreement agreement;
    final List<Decision> decisions = new ArrayList<>();
    final Map<Member, Channel> outgoing = new LinkedHashMap<>();
    ProcessState state = ProcessState.RUNNING;
    boolean admitted;
    boolean paused;
    boolean lossDetected;
    private boolean mustVote;

    SimulatedProcess(Member member) {
      this.member = member;
      this.agreement = new Agreement(member, this, this);
    }

    int getRound() {
      return decisions.isEmpty() ? 0 : decisions.getLast().round() + 1;
    }

    @Override
    public void connect(Member peerMember) {
      if (outgoing.containsKey(peerMember)) {
        return;
      }
      SimulatedProcess peer = processes.get(peerMember);
      var forward = new Channel(this, peer);
      var backward = new Channel(peer, this);
      outgoing.put(peerMember, forward);
      channels.addAll(List.of(forward, backward));
      // A peer whose own attempt to connect has failed rejects the link.
      if (cutLinks.contains(Set.of(member, peerMember)) || peer.outgoing.containsKey(member)) {
        forward.ended = true;
        backward.end(LinkFailure.UNREACHABLE);
      } else if (peer.state == ProcessState.RUNNING) {
        peer.outgoing.put(member, backward);
      } else {
        backward.end(LinkFailure.TERMINATED);
      }
    }

    @Override
    public void send(Member peerMember, AgreementMessage message) {
      connect(peerMember);
      Channel channel = outgoing.get(peerMember);
      messageCount++;
      if (!channel.ended && state == ProcessState.RUNNING) {
        channel.events.add(() -> channel.destination.agreement.onMessage(member, message));
      }
    }

    @Override
    public void onDecided(Decision decision) {
      decisions.add(decision);
      admitted = true;
      lossDetected = false;
      mustVote = true;
      decisionObserver.accept(this);
    }

    @Override
    public void onLossDetected(int slot) {
      lossDetected = true;
    }

    @Override
    public void onExcluded(String reason) {
      terminate(ProcessState.EXCLUDED);
    }

    /** A killed process may not have written all that it sent. */
    void terminate(ProcessState finalState) {
      state = finalState;
      for (Channel channel : outgoing.values()) {
        while (finalState == ProcessState.KILLED
            && !channel.ended
            && !channel.events.isEmpty()
            && random.nextBoolean()) {
          channel.events.removeLast();
        }
        channel.end(LinkFailure.TERMINATED);
      }
    }

    @Override
    public String toString() {
      return "slot %d (%s in round %d)".formatted(member.slot(), state, getRound());
    }

    private boolean isRunnable() {
      return state == ProcessState.RUNNING && !paused;
    }

    private void voteOrExit() {
      mustVote = false;
      if (getRound() >= roundCount) {
        terminate(ProcessState.FINISHED);
      } else {
        agreement.castVote(new Vote(member + " in " + getRound(), listJoiners(), votes -> votes));
      }
    }

    /** The replacements for the slots that the current round lacks. */
    private List<Member> listJoiners() {
      List<Member> members = decisions.isEmpty() ? founders : decisions.getLast().members();
      return replacements.values().stream()
          .filter(joiner -> !joiner.admitted && joiner.state == ProcessState.RUNNING)
          .map(joiner -> joiner.member)
          .filter(joiner -> members.stream().noneMatch(other -> other.slot() == joiner.slot()))
          .toList();
    }
  }

  final Map<Member, SimulatedProcess> processes = new LinkedHashMap<>();
  final List<Member> founders = new ArrayList<>();
  Consumer<SimulatedProcess> decisionObserver = _ -> {};
  long messageCount;

  private final RandomGenerator random;
  private final int roundCount;
  private final List<Channel> channels = new ArrayList<>();
  private final Set<Set<Member>> cutLinks = new HashSet<>();
  private final Map<Integer, SimulatedProcess> replacements = new LinkedHashMap<>();

  SimulatedCluster(RandomGenerator random, int memberCount, int roundCount) {
    this.random = random;
    this.roundCount = roundCount;
    for (int slot = 0; slot < memberCount; slot++) {
      founders.add(addProcess(new Member(slot, 0, 0)).member);
    }
    for (SimulatedProcess process : processes.values()) {
      process.admitted = true;
      process.mustVote = true;
      process.agreement.start(founders);
    }
  }

  SimulatedProcess getFounder(int slot) {
    return processes.get(founders.get(slot));
  }

  List<SimulatedProcess> listProcesses(ProcessState state) {
    return processes.values().stream().filter(process -> process.state == state).toList();
  }

  void startReplacement(Member lost) {
    replacements.put(lost.slot(), addProcess(new Member(lost.slot(), lost.incarnation() + 1, 0)));
  }

  /** Drops some of the messages in transit. Each end then times out, whenever the seed says. */
  void cutLink(SimulatedProcess first, SimulatedProcess second) {
    cutLinks.add(Set.of(first.member, second.member));
    for (Channel channel :
        new Channel[] {first.outgoing.get(second.member), second.outgoing.get(first.member)}) {
      if (channel != null && !channel.ended) {
        if (random.nextBoolean()) {
          channel.events.clear();
        }
        channel.end(LinkFailure.UNREACHABLE);
      }
    }
  }

  /** New links can be opened again. Those that have failed stay failed. */
  void healNetwork() {
    cutLinks.clear();
  }

  /** Runs one event that the seed selects. Returns false if there is none. */
  boolean runStep() {
    var steps = new ArrayList<Runnable>();
    for (Channel channel : channels) {
      if (!channel.events.isEmpty() && channel.destination.isRunnable()) {
        steps.add(() -> channel.events.remove().run());
      }
    }
    for (SimulatedProcess process : processes.values()) {
      if (process.mustVote && process.isRunnable()) {
        steps.add(process::voteOrExit);
      }
    }
    if (!steps.isEmpty()) {
      steps.get(random.nextInt(steps.size())).run();
    }
    return !steps.isEmpty();
  }

  void runUntilIdle() {
    while (runStep()) {
      // Each step is one event.
    }
  }

  private SimulatedProcess addProcess(Member member) {
    var process = new SimulatedProcess(member);
    processes.put(member, process);
    return process;
  }
}
