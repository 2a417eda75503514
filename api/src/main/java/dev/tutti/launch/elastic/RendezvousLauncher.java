package dev.tutti.launch.elastic;

import dev.tutti.aeron.AddressSelector;
import dev.tutti.aeron.HostIdentity;
import dev.tutti.aeron.common.InterfaceInfo;
import dev.tutti.aeron.crypto.EphemeralKey;
import dev.tutti.internal.membership.Member;
import dev.tutti.internal.membership.tcp.MemberDirectory;
import dev.tutti.launch.check.LaunchException;
import dev.tutti.launch.rendezvous.DefaultRendezvous;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A launcher that offers one exchange of strings, and replaces no process. */
public record RendezvousLauncher(DefaultRendezvous rendezvous, @Nullable String networkInterface)
    implements ElasticLauncher {
  private static final String FORMAT = "tutti-elastic1.";

  @Override
  public JobRoster join(int port) throws IOException {
    var localKey = EphemeralKey.generate();
    var bytes = new ByteArrayOutputStream();
    var out = new DataOutputStream(bytes);
    new Member(rendezvous.rank(), 0, port).write(out);
    out.write(localKey.getPublicKey());
    HostIdentity.detect(rendezvous.oneHost(), networkInterface).write(out);
    String localRecord =
        FORMAT + Base64.getUrlEncoder().withoutPadding().encodeToString(bytes.toByteArray());

    var founders = new ArrayList<Member>();
    var publicKeys = new ArrayList<byte[]>();
    var hosts = new ArrayList<HostIdentity>();
    for (String record : rendezvous.allGather(localRecord)) {
      DataInputStream in = openRecord(record, founders.size());
      founders.add(Member.read(in));
      publicKeys.add(in.readNBytes(EphemeralKey.PUBLIC_KEY_BYTES));
      hosts.add(HostIdentity.read(in));
    }
    Member self = founders.get(rendezvous.rank());
    var directory =
        new MemberDirectory(
            self,
            selectAddresses(hosts),
            slot ->
                localKey.agree(publicKeys.get(slot), publicKeys.get(Math.min(slot, self.slot()))));
    return new JobRoster(directory, founders, false);
  }

  @Override
  public void logLoss(List<Member> lost, boolean isFirstMember) {
    if (isFirstMember) {
      for (Member member : lost) {
        System.err.printf(
            "tutti: Lost rank %d: its process ended, or its host is unreachable%n", member.slot());
      }
    }
  }

  private static DataInputStream openRecord(String record, int rank) {
    if (!record.startsWith(FORMAT)) {
      throw new LaunchException(
          "Rank %d did not call Job.runElastic, or runs another version of Tutti".formatted(rank));
    }
    byte[] bytes = Base64.getUrlDecoder().decode(record.substring(FORMAT.length()));
    return new DataInputStream(new ByteArrayInputStream(bytes));
  }

  private static List<InetAddress> selectAddresses(List<HostIdentity> hosts) {
    return hosts.stream().mapToLong(HostIdentity::networkId).distinct().count() == 1
        ? Collections.nCopies(hosts.size(), InetAddress.getLoopbackAddress())
        : AddressSelector.selectAddresses(hosts).stream().map(InterfaceInfo::ip).toList();
  }
}
