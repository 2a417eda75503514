package dev.tutti.internal.membership.tcp;

import dev.tutti.internal.membership.AgreementMessage;
import dev.tutti.internal.membership.AgreementMessage.DecisionNotice;
import dev.tutti.internal.membership.AgreementMessage.LeaderQuery;
import dev.tutti.internal.membership.AgreementMessage.LossNotice;
import dev.tutti.internal.membership.AgreementMessage.Proposal;
import dev.tutti.internal.membership.AgreementMessage.ProposalAccepted;
import dev.tutti.internal.membership.AgreementMessage.ProposalCommitted;
import dev.tutti.internal.membership.AgreementMessage.QuorumLost;
import dev.tutti.internal.membership.AgreementMessage.VoteReport;
import dev.tutti.internal.membership.Decision;
import dev.tutti.internal.membership.Member;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.DataOutput;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Encodes a message as its length, its round, a one-byte type code, and its other components. */
final class AgreementCodec {
  private AgreementCodec() {}

  static ByteBuffer encodeFrame(AgreementMessage message) {
    var bytes = new ByteArrayOutputStream();
    try (var out = new DataOutputStream(bytes)) {
      out.writeInt(0);
      out.writeInt(message.round());
      writeBody(message, out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return ByteBuffer.wrap(bytes.toByteArray()).putInt(0, bytes.size() - Integer.BYTES);
  }

  /** {@code payload} is a frame without its length. */
  static AgreementMessage decode(byte[] payload) throws IOException {
    var in = new DataInputStream(new ByteArrayInputStream(payload));
    int round = in.readInt();
    byte type = in.readByte();
    return switch (type) {
      case 'Q' -> new LeaderQuery(round);
      case 'V' ->
          new VoteReport(round, in.readUTF(), in.readBoolean() ? readProposal(round, in) : null);
      case 'P' -> readProposal(round, in);
      case 'A' -> new ProposalAccepted(round);
      case 'C' -> new ProposalCommitted(round);
      case 'D' -> new DecisionNotice(readDecision(round, in));
      case 'L' -> new LossNotice(round, in.readInt());
      case 'X' -> new QuorumLost(round, in.readInt());
      default -> throw new ProtocolException("Invalid membership message: type=" + type);
    };
  }

  private static void writeBody(AgreementMessage message, DataOutput out) throws IOException {
    switch (message) {
      case LeaderQuery _ -> out.write('Q');
      case VoteReport(int _, String vote, Proposal accepted) -> {
        out.write('V');
        out.writeUTF(vote);
        out.writeBoolean(accepted != null);
        if (accepted != null) {
          writeProposal(accepted, out);
        }
      }
      case Proposal proposal -> {
        out.write('P');
        writeProposal(proposal, out);
      }
      case ProposalAccepted _ -> out.write('A');
      case ProposalCommitted _ -> out.write('C');
      case DecisionNotice notice -> {
        out.write('D');
        writeDecision(notice.decision(), out);
      }
      case LossNotice notice -> {
        out.write('L');
        out.writeInt(notice.slot());
      }
      case QuorumLost notice -> {
        out.write('X');
        out.writeInt(notice.reachableCount());
      }
    }
  }

  private static void writeProposal(Proposal proposal, DataOutput out) throws IOException {
    out.writeInt(proposal.ballot());
    writeDecision(proposal.decision(), out);
  }

  private static Proposal readProposal(int round, DataInput in) throws IOException {
    return new Proposal(in.readInt(), readDecision(round, in));
  }

  private static void writeDecision(Decision decision, DataOutput out) throws IOException {
    Member.writeList(decision.members(), out);
    Member.writeList(decision.lost(), out);
    out.writeShort(decision.votes().size());
    for (String vote : decision.votes()) {
      out.writeUTF(vote);
    }
  }

  private static Decision readDecision(int round, DataInput in) throws IOException {
    List<Member> members = Member.readList(in);
    List<Member> lost = Member.readList(in);
    var votes = new ArrayList<String>();
    for (int count = in.readUnsignedShort(); count > 0; count--) {
      votes.add(in.readUTF());
    }
    return new Decision(round, members, lost, List.copyOf(votes));
  }
}
