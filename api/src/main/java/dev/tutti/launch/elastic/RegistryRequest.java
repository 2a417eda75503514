package dev.tutti.launch.elastic;

import dev.tutti.internal.membership.Member;
import dev.tutti.launch.rendezvous.UnixSocketEndpoint;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/**
 * A request from a process of an elastic job to {@code tutti run}.
 *
 * @param members the arguments, which each type describes
 */
public record RegistryRequest(RegistryRequestType type, int slot, long pid, List<Member> members) {
  public enum RegistryRequestType {
    /** Passes the requester, without its incarnation. The reply lists the founders. */
    JOIN,
    /** The requester is a replacement that has become a member. */
    REPORT_ADMISSION,
    /** Passes the current members. The reply lists the replacements. */
    REPLACE,
    LEAVE
  }

  public static UnixSocketEndpoint getEndpoint(Path jobDirectory) {
    return UnixSocketEndpoint.createIn(jobDirectory.resolve("registry"));
  }

  public static RegistryRequest read(DataInput in) throws IOException {
    return new RegistryRequest(
        RegistryRequestType.valueOf(in.readUTF()),
        in.readInt(),
        in.readLong(),
        Member.readList(in));
  }

  void write(DataOutput out) throws IOException {
    out.writeUTF(type.name());
    out.writeInt(slot);
    out.writeLong(pid);
    Member.writeList(members, out);
  }
}
