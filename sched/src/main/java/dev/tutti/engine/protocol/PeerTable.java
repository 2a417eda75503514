package dev.tutti.engine.protocol;

import dev.tutti.engine.state.InboundStream;
import dev.tutti.engine.state.PeerState;
import dev.tutti.transport.Transport;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The peers that this rank has dealt with so far. Most ranks of a large job never become one. */
public final class PeerTable {
  private final Transport transport;
  private final long creditBytes;
  private final @Nullable PeerState[] byRank;
  private final List<PeerState> activePeers = new ArrayList<>();
  private final List<PeerState> polledStreamSources = new ArrayList<>();

  public PeerTable(Transport transport, long creditBytes) {
    this.transport = transport;
    this.creditBytes = creditBytes;
    byRank = new @Nullable PeerState[transport.getRankCount()];
  }

  public PeerState get(int jobRank) {
    PeerState peer = byRank[jobRank];
    return peer != null ? peer : createPeer(jobRank);
  }

  public List<PeerState> listActive() {
    return activePeers;
  }

  /** Makes each poll read the stream from {@code source}, until no more is due from it. */
  public void startPollingStream(PeerState source) {
    InboundStream stream = source.getInboundStream();
    if (!stream.polled) {
      stream.polled = true;
      polledStreamSources.add(source);
    }
  }

  /** The live list, from which the {@link StreamReceiver} removes. */
  List<PeerState> listPolledStreamSources() {
    return polledStreamSources;
  }

  private PeerState createPeer(int jobRank) {
    int maxFrameBytes = jobRank == transport.getRank() ? 0 : transport.getMaxFrameBytes(jobRank);
    long minStreamBytes = transport.getStreams().getMinMessageBytes(jobRank);
    var peer = new PeerState(jobRank, maxFrameBytes, minStreamBytes, creditBytes);
    byRank[jobRank] = peer;
    activePeers.add(peer);
    return peer;
  }
}
