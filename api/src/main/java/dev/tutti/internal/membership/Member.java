package dev.tutti.internal.membership;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * One process of an elastic job.
 *
 * @param slot the rank that the launcher gave it, which orders the members
 * @param incarnation how many processes had that slot before it
 * @param port where it accepts the other members' connections
 */
public record Member(int slot, int incarnation, int port) {
  public static final int ENCODED_BYTES = 2 * Character.BYTES + Integer.BYTES;

  public static Member read(DataInput in) throws IOException {
    return new Member(in.readUnsignedShort(), in.readInt(), in.readUnsignedShort());
  }

  public static List<Member> readList(DataInput in) throws IOException {
    var members = new ArrayList<Member>();
    for (int count = in.readUnsignedShort(); count > 0; count--) {
      members.add(read(in));
    }
    return List.copyOf(members);
  }

  public static void writeList(List<Member> members, DataOutput out) throws IOException {
    out.writeShort(members.size());
    for (Member member : members) {
      member.write(out);
    }
  }

  public void write(DataOutput out) throws IOException {
    out.writeShort(slot);
    out.writeInt(incarnation);
    out.writeShort(port);
  }
}
