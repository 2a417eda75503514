package dev.tutti.aeron.common;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.tutti.shaded.agrona.SystemUtil;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Set;

/**
 * Linux's nonblocking socket calls. Unlike the JDK's channels, they read and write Java arrays of
 * any type in place. A call that fails returns the negated {@code errno}. Not thread-safe.
 */
public final class NativeSockets {
  /** The result of a call that would have blocked. */
  public static final int WOULD_BLOCK = -11;

  /** The result of a {@link #connect} that continues in the background. */
  public static final int IN_PROGRESS = -115;

  public static final int SOCK_STREAM = 1;
  public static final int SOCK_DGRAM = 2;
  public static final int MSG_PEEK = 0x2;
  public static final int MSG_MORE = 0x8000;

  private static final int AF_INET = 2;
  private static final int AF_INET6 = 10;
  private static final int SOCK_NONBLOCK_CLOEXEC = 0x800 | 0x80000;
  private static final int MSG_NOSIGNAL = 0x4000;
  private static final int SHUT_WR = 1;
  private static final int MAX_ADDRESS_BYTES = 28;
  private static final int PORT_OFFSET = 2;

  private final MemorySegment callState =
      Arena.ofAuto().allocate(Linker.Option.captureStateLayout());

  /** Whether this platform has the constants and the word size that this class assumes. */
  public static boolean isSupported() {
    return SystemUtil.isLinux()
        && Set.of("amd64", "aarch64", "riscv64").contains(System.getProperty("os.arch"));
  }

  /** Returns a descriptor of {@code type}, in the address family of {@code address}. */
  public int open(InetAddress address, int type) {
    try {
      int flags = type | SOCK_NONBLOCK_CLOEXEC;
      return toResult((int) Libc.SOCKET.invokeExact(callState, getFamily(address), flags, 0));
    } catch (Throwable e) {
      throw rethrow(e);
    }
  }

  public int bind(int socket, InetSocketAddress address) {
    return callWithAddress(Libc.BIND, socket, address);
  }

  public int connect(int socket, InetSocketAddress address) {
    return callWithAddress(Libc.CONNECT, socket, address);
  }

  public int listen(int socket, int backlog) {
    return callWithInt(Libc.LISTEN, socket, backlog);
  }

  /** Sends the end of the stream, after the bytes that are still queued. */
  public int shutDownOutput(int socket) {
    return callWithInt(Libc.SHUTDOWN, socket, SHUT_WR);
  }

  public int accept(int socket) {
    try {
      var none = MemorySegment.NULL;
      return toResult(
          (int) Libc.ACCEPT4.invokeExact(callState, socket, none, none, SOCK_NONBLOCK_CLOEXEC));
    } catch (Throwable e) {
      throw rethrow(e);
    }
  }

  public int getLocalPort(int socket) {
    var address = ByteBuffer.allocate(MAX_ADDRESS_BYTES);
    try {
      var target = MemorySegment.ofBuffer(address);
      int result =
          (int) Libc.GETSOCKNAME.invokeExact(callState, socket, target, wrapInt(MAX_ADDRESS_BYTES));
      return result < 0 ? toResult(result) : Short.toUnsignedInt(address.getShort(PORT_OFFSET));
    } catch (Throwable e) {
      throw rethrow(e);
    }
  }

  public int setOption(int socket, int level, int name, int value) {
    return setOption(socket, level, name, wrapInt(value));
  }

  public int setOption(int socket, int level, int name, MemorySegment value) {
    try {
      int length = (int) value.byteSize();
      return toResult(
          (int) Libc.SETSOCKOPT.invokeExact(callState, socket, level, name, value, length));
    } catch (Throwable e) {
      throw rethrow(e);
    }
  }

  public int getOption(int socket, int level, int name, MemorySegment value) {
    try {
      MemorySegment length = wrapInt((int) value.byteSize());
      return toResult(
          (int) Libc.GETSOCKOPT.invokeExact(callState, socket, level, name, value, length));
    } catch (Throwable e) {
      throw rethrow(e);
    }
  }

  /** Returns the number of bytes sent. Safepoints wait for the call, so keep it short. */
  public int send(int socket, MemorySegment source, int flags) {
    try {
      long length = source.byteSize();
      return toResult(
          (long) Libc.SEND.invokeExact(callState, socket, source, length, flags | MSG_NOSIGNAL));
    } catch (Throwable e) {
      throw rethrow(e);
    }
  }

  /** Sends a datagram to {@code address}, which comes from {@link #encodeAddress}. */
  public int sendTo(int socket, MemorySegment source, MemorySegment address) {
    try {
      int addressBytes = (int) address.byteSize();
      return toResult(
          (long)
              Libc.SENDTO.invokeExact(
                  callState, socket, source, source.byteSize(), 0, address, addressBytes));
    } catch (Throwable e) {
      throw rethrow(e);
    }
  }

  /** Returns the number of bytes received, which is 0 at the end of a stream. */
  public int receive(int socket, MemorySegment target, int flags) {
    try {
      return toResult(
          (long) Libc.RECV.invokeExact(callState, socket, target, target.byteSize(), flags));
    } catch (Throwable e) {
      throw rethrow(e);
    }
  }

  /** Updates the first {@code count} {@code struct pollfd} of {@code entries}, without waiting. */
  public int poll(MemorySegment entries, int count) {
    try {
      return toResult((int) Libc.POLL.invokeExact(callState, entries, (long) count, 0));
    } catch (Throwable e) {
      throw rethrow(e);
    }
  }

  public void close(int socket) {
    try {
      // Linux releases the descriptor even if the call fails.
      var _ = (int) Libc.CLOSE.invokeExact(callState, socket);
    } catch (Throwable e) {
      throw rethrow(e);
    }
  }

  /** The system's text for a negative {@code result}, such as "Connection reset by peer". */
  public String describeError(int result) {
    try {
      MethodHandle strerror = Libc.link("strerror", ADDRESS, JAVA_INT);
      var text = (MemorySegment) strerror.invokeExact(callState, -result);
      return text.reinterpret(Integer.MAX_VALUE).getString(0);
    } catch (Throwable e) {
      throw rethrow(e);
    }
  }

  /** Returns a {@code struct sockaddr_in} or {@code sockaddr_in6}. */
  public static MemorySegment encodeAddress(InetSocketAddress address) {
    int family = getFamily(address.getAddress());
    var encoded = ByteBuffer.allocate(family == AF_INET ? 16 : MAX_ADDRESS_BYTES);
    encoded.putShort(PORT_OFFSET, (short) address.getPort());
    encoded.put(family == AF_INET ? 4 : 8, address.getAddress().getAddress());
    encoded.order(ByteOrder.nativeOrder()).putShort(0, (short) family);
    return MemorySegment.ofBuffer(encoded);
  }

  private static int getFamily(InetAddress address) {
    return address instanceof Inet4Address ? AF_INET : AF_INET6;
  }

  private int callWithAddress(MethodHandle function, int socket, InetSocketAddress address) {
    try {
      MemorySegment encoded = encodeAddress(address);
      int length = (int) encoded.byteSize();
      return toResult((int) function.invokeExact(callState, socket, encoded, length));
    } catch (Throwable e) {
      throw rethrow(e);
    }
  }

  private int callWithInt(MethodHandle function, int socket, int argument) {
    try {
      return toResult((int) function.invokeExact(callState, socket, argument));
    } catch (Throwable e) {
      throw rethrow(e);
    }
  }

  private int toResult(long returned) {
    return returned >= 0 ? (int) returned : -callState.get(JAVA_INT, Libc.ERRNO_OFFSET);
  }

  private static MemorySegment wrapInt(int value) {
    return MemorySegment.ofArray(new int[] {value});
  }

  /** A downcall throws no checked exception, though {@code invokeExact} declares one. */
  private static RuntimeException rethrow(Throwable thrown) {
    if (thrown instanceof Error error) {
      throw error;
    }
    return (RuntimeException) thrown;
  }

  /** A holder class, since linking takes tens of milliseconds and needs a libc. */
  private static final class Libc {
    static final long ERRNO_OFFSET =
        Linker.Option.captureStateLayout()
            .byteOffset(MemoryLayout.PathElement.groupElement("errno"));

    static final MethodHandle SOCKET = link("socket", JAVA_INT, JAVA_INT, JAVA_INT, JAVA_INT);
    static final MethodHandle BIND = link("bind", JAVA_INT, JAVA_INT, ADDRESS, JAVA_INT);
    static final MethodHandle CONNECT = link("connect", JAVA_INT, JAVA_INT, ADDRESS, JAVA_INT);
    static final MethodHandle LISTEN = link("listen", JAVA_INT, JAVA_INT, JAVA_INT);
    static final MethodHandle SHUTDOWN = link("shutdown", JAVA_INT, JAVA_INT, JAVA_INT);
    static final MethodHandle CLOSE = link("close", JAVA_INT, JAVA_INT);
    static final MethodHandle POLL = link("poll", JAVA_INT, ADDRESS, JAVA_LONG, JAVA_INT);
    static final MethodHandle ACCEPT4 =
        link("accept4", JAVA_INT, JAVA_INT, ADDRESS, ADDRESS, JAVA_INT);
    static final MethodHandle GETSOCKNAME =
        link("getsockname", JAVA_INT, JAVA_INT, ADDRESS, ADDRESS);
    static final MethodHandle SETSOCKOPT =
        link("setsockopt", JAVA_INT, JAVA_INT, JAVA_INT, JAVA_INT, ADDRESS, JAVA_INT);
    static final MethodHandle GETSOCKOPT =
        link("getsockopt", JAVA_INT, JAVA_INT, JAVA_INT, JAVA_INT, ADDRESS, ADDRESS);
    static final MethodHandle SEND =
        link("send", JAVA_LONG, JAVA_INT, ADDRESS, JAVA_LONG, JAVA_INT);
    static final MethodHandle SENDTO =
        link("sendto", JAVA_LONG, JAVA_INT, ADDRESS, JAVA_LONG, JAVA_INT, ADDRESS, JAVA_INT);
    static final MethodHandle RECV =
        link("recv", JAVA_LONG, JAVA_INT, ADDRESS, JAVA_LONG, JAVA_INT);

    static MethodHandle link(String name, MemoryLayout result, MemoryLayout... parameters) {
      Linker linker = Linker.nativeLinker();
      return linker.downcallHandle(
          linker.defaultLookup().findOrThrow(name),
          FunctionDescriptor.of(result, parameters),
          Linker.Option.critical(true),
          Linker.Option.captureCallState("errno"));
    }
  }
}
