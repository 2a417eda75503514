package dev.tutti.algorithms;

import dev.tutti.algorithms.pattern.MessagePacking;
import dev.tutti.dsl.Algorithm;
import dev.tutti.dsl.Collective;
import dev.tutti.dsl.Parameter;
import dev.tutti.dsl.Pattern;
import dev.tutti.dsl.Pattern.Link;
import dev.tutti.dsl.Peer;
import dev.tutti.dsl.Rank;
import dev.tutti.dsl.Region;
import dev.tutti.dsl.Trait;
import java.util.ArrayList;
import java.util.List;

/** Halo and route algorithms: each rank exchanges its {@link Pattern} with its k neighbours. */
final class NeighborExchanges {
  private static final Parameter BLOCK =
      new Parameter("block", 32 * 1024, 8, "the maximum bytes sent to one neighbour per round");

  private static final Algorithm DIRECT =
      Algorithm.of(Collective.HALO, "direct", NeighborExchanges::direct)
          .describedAs(
              "each neighbour independently; contiguous items are not copied", Citations.FOLKLORE)
          .costing("1", "kn");

  private static final Algorithm BLOCKED =
      Algorithm.of(Collective.HALO, "blocked", NeighborExchanges::blocked)
          .describedAs("pack all, a block to each neighbour a round, unpack all", Citations.ARCANE)
          .costing("⌈n/block⌉", "kn")
          .taking(BLOCK);

  static final List<Algorithm> HALOS =
      List.of(
          DIRECT,
          Algorithm.of(Collective.HALO, "sendrecv", NeighborExchanges::sendrecv)
              .describedAs(
                  "pack all, one neighbour at a time by rank, unpack all", Citations.ARCANE)
              .costing("k, or more behind slower pairs", "kn"),
          BLOCKED);

  static final List<Algorithm> ROUTES =
      List.of(
          DIRECT.as(Collective.ROUTE).promising(Trait.IGNORES_SIZES), BLOCKED.as(Collective.ROUTE));

  /**
   * A link with one buffer per direction. A link to this rank itself uses the same buffer for both.
   */
  private record StagedLink(Link link, Peer peer, Region sent, Region received) {
    boolean sends(Rank me) {
      return peer.rank() != me.rank() && !link.sent().isEmpty();
    }

    boolean receives(Rank me) {
      return peer.rank() != me.rank() && !link.received().isEmpty();
    }
  }

  private NeighborExchanges() {}

  /**
   * Packs, transfers and unpacks for each neighbour independently (folklore): 1 round, kn bytes.
   */
  private static void direct(Rank me) {
    List<Link> links = me.pattern().links();
    for (Link link : links) {
      if (link.peer() != me.rank() && !link.sent().isEmpty()) {
        me.peer(link.peer()).send(MessagePacking.prepareSendRegion(me, link.sent()));
      }
    }
    for (Link link : links) {
      if (link.received().isEmpty()) {
        continue;
      }
      if (link.peer() == me.rank()) {
        copyToSelf(me, link);
      } else if (MessagePacking.canReceiveDirectly(me, link)) {
        me.peer(link.peer()).receive(link.received().getFirst().region(me));
      } else {
        Region buffer = MessagePacking.allocateBuffer(me, link.received());
        me.peer(link.peer()).receive(buffer);
        MessagePacking.unpack(me, buffer, link.received());
      }
    }
  }

  /** Copies the message from this rank to itself. Within one field, it must go through a buffer. */
  private static void copyToSelf(Rank me, Link link) {
    if (link.sent().getFirst().slot() == link.received().getFirst().slot()) {
      MessagePacking.unpack(
          me,
          MessagePacking.pack(me, link.sent(), MessagePacking.allocateBuffer(me, link.sent())),
          link.received());
    } else if (MessagePacking.canReceiveDirectly(me, link)) {
      MessagePacking.pack(me, link.sent(), link.received().getFirst().region(me));
    } else {
      MessagePacking.unpack(me, MessagePacking.prepareSendRegion(me, link.sent()), link.received());
    }
  }

  /**
   * Exchanges with one neighbour at a time, in rank order (Arcane): at least k rounds, kn bytes.
   */
  private static void sendrecv(Rank me) {
    List<StagedLink> stagedLinks = packAll(me);
    for (StagedLink staged : stagedLinks) {
      if (staged.sends(me)) {
        staged.peer.send(staged.sent);
      }
      if (staged.receives(me)) {
        staged.peer.receive(staged.received);
      }
      me.fence();
    }
    unpackAll(me, stagedLinks);
  }

  /** Exchanges one block with every neighbour per round (Arcane): ⌈n/block⌉ rounds, kn bytes. */
  private static void blocked(Rank me) {
    List<StagedLink> stagedLinks = packAll(me);
    List<List<Region>> outgoing = new ArrayList<>();
    List<List<Region>> incoming = new ArrayList<>();
    int rounds = 0;
    for (StagedLink staged : stagedLinks) {
      outgoing.add(staged.sends(me) ? staged.sent.segments(me.parameter(BLOCK)) : List.of());
      incoming.add(staged.receives(me) ? staged.received.segments(me.parameter(BLOCK)) : List.of());
      rounds = Math.max(rounds, Math.max(outgoing.getLast().size(), incoming.getLast().size()));
    }
    for (int round = 0; round < rounds; round++) {
      for (int i = 0; i < stagedLinks.size(); i++) {
        if (round < outgoing.get(i).size()) {
          stagedLinks.get(i).peer.send(outgoing.get(i).get(round));
        }
        if (round < incoming.get(i).size()) {
          stagedLinks.get(i).peer.receive(incoming.get(i).get(round));
        }
      }
      me.fence();
    }
    unpackAll(me, stagedLinks);
  }

  private static List<StagedLink> packAll(Rank me) {
    List<StagedLink> stagedLinks = new ArrayList<>();
    for (Link link : me.pattern().links()) {
      Region sent =
          MessagePacking.pack(me, link.sent(), MessagePacking.allocateBuffer(me, link.sent()));
      Region received =
          link.peer() == me.rank() ? sent : MessagePacking.allocateBuffer(me, link.received());
      stagedLinks.add(new StagedLink(link, me.peer(link.peer()), sent, received));
    }
    me.fence();
    return stagedLinks;
  }

  private static void unpackAll(Rank me, List<StagedLink> stagedLinks) {
    for (StagedLink staged : stagedLinks) {
      MessagePacking.unpack(me, staged.received, staged.link.received());
    }
  }
}
