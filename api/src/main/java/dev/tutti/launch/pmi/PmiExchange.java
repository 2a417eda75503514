package dev.tutti.launch.pmi;

import dev.tutti.aeron.BootstrapExchange;
import dev.tutti.launch.check.LaunchException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Exchanges bootstrap records through the key-value store of a PMI-1 launcher. */
public record PmiExchange(Supplier<PmiClient> connector, int rank, int size, Duration timeout)
    implements Function<String, List<String>>, BootstrapExchange {
  /** The timeout of a request that the launcher can answer without waiting for any rank. */
  private static final long LOCAL_REPLY_TIMEOUT_NS = 5_000_000_000L;

  /** PMI-1 launchers accept values of at least 1,024 characters. */
  private static final int MAX_CHUNK_LENGTH = 900;

  /** A process has one PMI connection, which its jobs use one after another. */
  private static final ReentrantLock CLIENT_LOCK = new ReentrantLock();

  /** Null before the first job, and after one that left a command unanswered. */
  private static @Nullable PmiClient idleClient;

  private static int joinedJobCount;

  /** Runs once every rank's line is in the store. {@code key} is the prefix of this job's keys. */
  private interface StoreReader<T> {
    T read(PmiClient pmi, String key) throws InterruptedException, TimeoutException;
  }

  @Override
  public List<String> apply(String line) {
    return exchange(line, this::readLines);
  }

  /** Only rank 0 reads all the lines, so the store serves O(P) requests and not P². */
  @Override
  public String exchangeSummary(String line, Function<List<String>, String> summarizer) {
    return exchange(
        line,
        (pmi, key) -> {
          String chunkKey = key + "summary";
          if (rank == 0) {
            putChunks(pmi, chunkKey, summarizer.apply(readLines(pmi, key)));
          }
          request(pmi, "barrier_in");
          return getChunks(pmi, chunkKey);
        });
  }

  private <T> T exchange(String line, StoreReader<T> reader) {
    CLIENT_LOCK.lock();
    try {
      long deadlineNs = System.nanoTime() + timeout.toNanos();
      PmiClient pmi = joinedJobCount++ == 0 ? openClient(deadlineNs) : idleClient;
      if (pmi == null) {
        throw new LaunchException("After a job that failed to start, PMI can start no other");
      }
      idleClient = null;
      T result = reader.read(pmi, publishLine(pmi, line, deadlineNs));
      idleClient = pmi;
      return result;
    } catch (TimeoutException _) {
      throw LaunchException.forTimeout("a rank", timeout, "The launcher does not say which. ");
    } catch (InterruptedException e) {
      throw LaunchException.forInterrupt(e);
    } finally {
      CLIENT_LOCK.unlock();
    }
  }

  private PmiClient openClient(long deadlineNs) throws InterruptedException, TimeoutException {
    PmiClient pmi = connector.get();
    pmi.requestOrThrow("init pmi_version=1 pmi_subversion=1", deadlineNs);
    Runtime.getRuntime().addShutdownHook(new Thread(PmiExchange::finalizeClient));
    return pmi;
  }

  /** Returns the prefix of this job's keys, once every rank has published its line. */
  private String publishLine(PmiClient pmi, String line, long deadlineNs)
      throws InterruptedException, TimeoutException {
    String store = pmi.requestOrThrow("get_my_kvsname", deadlineNs).getField("kvsname");
    String key = "kvsname=" + store + " key=tutti" + joinedJobCount + "-";
    String name = "service=" + store + "-tutti" + joinedJobCount + "-";
    putChunks(pmi, key + rank + "-", line);
    // Values reach other hosts only in the barrier. Published names are visible at once, so they
    // identify the missing ranks.
    var _ = pmi.request("publish_name " + name + rank + " port=here", deadlineNs);
    try {
      pmi.requestOrThrow("barrier_in", deadlineNs);
    } catch (TimeoutException e) {
      List<Integer> missingRanks = findUnpublishedRanks(pmi, name);
      if (missingRanks.isEmpty() || missingRanks.contains(rank)) {
        throw e; // The last rank has just arrived, or there is no name service.
      }
      throw LaunchException.forMissingRanks(missingRanks, timeout, "");
    }
    return key;
  }

  private List<String> readLines(PmiClient pmi, String key)
      throws InterruptedException, TimeoutException {
    var lines = new ArrayList<String>();
    for (int peer = 0; peer < size; peer++) {
      lines.add(getChunks(pmi, key + peer + "-"));
    }
    return lines;
  }

  /** Each chunk starts with + if another follows, and otherwise with a full stop. */
  private void putChunks(PmiClient pmi, String key, String text)
      throws InterruptedException, TimeoutException {
    for (int start = 0; start < text.length(); start += MAX_CHUNK_LENGTH) {
      int end = Math.min(start + MAX_CHUNK_LENGTH, text.length());
      String chunk = (end < text.length() ? "+" : ".") + text.substring(start, end);
      request(pmi, "put " + key + start + " value=" + chunk);
    }
  }

  private String getChunks(PmiClient pmi, String key)
      throws InterruptedException, TimeoutException {
    var text = new StringBuilder();
    String chunk;
    do {
      chunk = request(pmi, "get " + key + text.length()).getField("value");
      text.append(chunk, Math.min(1, chunk.length()), chunk.length());
    } while (chunk.startsWith("+"));
    return text.toString();
  }

  private PmiClient.PmiReply request(PmiClient pmi, String command)
      throws InterruptedException, TimeoutException {
    return pmi.requestOrThrow(command, System.nanoTime() + timeout.toNanos());
  }

  private List<Integer> findUnpublishedRanks(PmiClient pmi, String name)
      throws InterruptedException, TimeoutException {
    long deadlineNs = System.nanoTime() + LOCAL_REPLY_TIMEOUT_NS;
    var ranks = new ArrayList<Integer>();
    for (int peer = 0; peer < size; peer++) {
      PmiClient.PmiReply reply = pmi.request("lookup_name " + name + peer, deadlineNs);
      if (!reply.getField("cmd").equals("lookup_result")) {
        return List.of();
      } else if (reply.getField("port").isEmpty()) {
        ranks.add(peer);
      }
    }
    return Collections.unmodifiableList(ranks);
  }

  /** Without this, MPICH's launcher ends the ranks that are still running, and returns 0. */
  private static void finalizeClient() {
    try {
      if (CLIENT_LOCK.tryLock() && idleClient != null) {
        var _ = idleClient.request("finalize", System.nanoTime() + LOCAL_REPLY_TIMEOUT_NS);
      }
    } catch (InterruptedException | TimeoutException | LaunchException _) {
      // The launcher has exited, or will see this process exit.
    }
  }
}
