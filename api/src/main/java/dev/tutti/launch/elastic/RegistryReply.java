package dev.tutti.launch.elastic;

import dev.tutti.internal.membership.Member;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;

/**
 * The reply of {@code tutti run} to a {@link RegistryRequest}.
 *
 * @param error empty on success
 * @param secret the same for all processes of the job, in hexadecimal
 * @param incarnation that of the requester
 * @param replacing whether any restart was left when the job started
 */
public record RegistryReply(
    String error, String secret, int incarnation, boolean replacing, List<Member> members) {
  static RegistryReply read(DataInput in) throws IOException {
    return new RegistryReply(
        in.readUTF(), in.readUTF(), in.readInt(), in.readBoolean(), Member.readList(in));
  }

  public void write(DataOutput out) throws IOException {
    out.writeUTF(error);
    out.writeUTF(secret);
    out.writeInt(incarnation);
    out.writeBoolean(replacing);
    Member.writeList(members, out);
  }

  @Override
  public String toString() {
    return "RegistryReply[error=" + error + ", members=" + members + "]";
  }
}
