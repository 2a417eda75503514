package dev.tutti.aeron;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tutti.aeron.common.InterfaceInfo;
import java.net.InetAddress;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class AddressSelectorTest {
  private static HostIdentity createHost(int id, String... addresses) {
    return new HostIdentity(
        id, id, id, id, Arrays.stream(addresses).map(AddressSelectorTest::parseAddress).toList());
  }

  private static InterfaceInfo parseAddress(String text) {
    var parts = text.split("[/ ]", -1);
    int mtu = parts.length > 2 ? Integer.parseInt(parts[2]) : 1500;
    return new InterfaceInfo(InetAddress.ofLiteral(parts[0]), Integer.parseInt(parts[1]), mtu);
  }

  private static String selectAddresses(HostIdentity... hosts) {
    return AddressSelector.selectAddresses(List.of(hosts)).toString();
  }

  @Test
  void bridgeWithOneAddressOnTwoHostsIsSkipped() {
    var first = createHost(1, "172.17.0.1/16", "10.0.0.1/24");
    assertThat(selectAddresses(first, first, createHost(2, "172.17.0.1/16", "10.0.0.2/24")))
        .isEqualTo("[10.0.0.1/24, 10.0.0.1/24, 10.0.0.2/24]");
  }

  @Test
  void prefersIpv4AndThenLargestMtu() {
    assertThat(
            selectAddresses(
                createHost(1, "10.0.0.1/24", "10.1.0.1/24 9000", "fd00::1/64 65000"),
                createHost(2, "10.1.0.2/24 9000", "10.0.0.2/24", "fd00::2/64 65000")))
        .isEqualTo("[10.1.0.1/24, 10.1.0.2/24]");
  }

  @Test
  void podsWithOneAddressEachAreRouted() {
    assertThat(selectAddresses(createHost(1, "10.4.1.7/32"), createHost(2, "10.4.2.9/32")))
        .isEqualTo("[10.4.1.7/32, 10.4.2.9/32]");
  }

  @Test
  void withoutASharedSubnetTheCandidatesAreListed() {
    assertThatThrownBy(() ->
            selectAddresses(
                createHost(1, "10.0.0.1/24", "10.1.0.1/24"), createHost(2, "10.2.0.1/24")))
        .hasMessageContainingAll(
            "--interface", "rank 0: [10.0.0.1/24, 10.1.0.1/24]", "rank 1: [10.2.0.1/24]");
    assertThatThrownBy(() -> selectAddresses(createHost(1), createHost(2)))
        .hasMessageContaining("no subnet");
  }
}
