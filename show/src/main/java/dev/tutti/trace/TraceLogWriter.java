package dev.tutti.trace;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tutti.engine.call.CompiledCall;
import dev.tutti.engine.call.Failure;
import dev.tutti.engine.state.CollectiveOperation;
import dev.tutti.engine.state.MatchContext;
import dev.tutti.engine.state.Operation;
import dev.tutti.engine.state.OperationObserver;
import dev.tutti.engine.state.PointToPointEnvelope;
import dev.tutti.engine.state.PointToPointOperation;
import dev.tutti.hash.Hashes;
import dev.tutti.schedule.Schedule;
import dev.tutti.schedule.Step;
import dev.tutti.shaded.agrona.collections.Long2LongCounterMap;
import dev.tutti.show.model.ScheduleCodec;
import dev.tutti.show.model.SerializedSchedule;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.stream.IntStream;

/**
 * Writes one rank's operation and step events to its log. The context name, signature and schedule
 * of a compiled call form a DEFINITION record, which is written once per page.
 */
final class TraceLogWriter implements OperationObserver {
  /** An upper bound on the size of every record except a DEFINITION. */
  private static final int MAX_EVENT_BYTES = 64;

  /** The kind, the id, two string lengths and the flag. */
  private static final int DEFINITION_FIXED_BYTES = 1 + Long.BYTES + 2 * Integer.BYTES + 1;

  private static final int MAX_CHANNELS = 1 << 16;

  /** Many operations can fail together, and their messages must not overwrite the history. */
  private static final int MAX_FAILURE_MESSAGES = 16;

  private static final int MAX_TEXT_LENGTH = 2000;

  private record DefinitionEntry(MatchContext context, long id) {}

  private final int rank;
  private final TraceLog log;
  private final IdentityHashMap<CompiledCall, DefinitionEntry> definitions =
      new IdentityHashMap<>();

  /** Messages with equal source, destination and tag are ordered, so a counter matches them. */
  private final Long2LongCounterMap messageCountByChannel = new Long2LongCounterMap(0);

  /** The events of their steps would only overwrite the history. */
  private final Set<Schedule> oversizedSchedules = Collections.newSetFromMap(new WeakHashMap<>());

  private final CallSiteSampler siteSampler = new CallSiteSampler(System::nanoTime);
  private final Set<Failure> loggedFailures = new HashSet<>();
  private long nextDefinitionId;
  private long lastCachedDefinitionId = -1;
  private long operationCount;

  TraceLogWriter(TraceLog log, int rank) {
    this.log = log;
    this.rank = rank;
  }

  @Override
  public void onStart(Operation operation) {
    log.setOperationCount(++operationCount);
    long firstNewId = nextDefinitionId;
    if (operation instanceof CollectiveOperation) {
      writeStart(operation, operation.context().id(), operation.sequence());
    } else {
      // A point-to-point operation has a provisional key until it is matched.
      writeStart(operation, Hashes.mix(operation.context().id(), rank), operation.startIndex());
    }
    if (operation instanceof PointToPointOperation message && operation.schedule.size() == 0) {
      beginEvent(TraceLog.PROBED_RANK, operation).putInt(message.getSourceJobRank());
      log.commit();
    }
    // A collective that is new to this page is rare, and may be the one that hangs.
    boolean isNewCollective = lastCachedDefinitionId >= firstNewId;
    String site = isNewCollective || siteSampler.tryAcquire() ? CallSiteSampler.findSite() : null;
    if (site != null) {
      writeText(TraceLog.CALL_SITE, operation, site);
    }
  }

  @Override
  public void onStepStart(Operation operation, int step) {
    if (operation instanceof PointToPointOperation message) {
      writeMatchedStart(operation, message.envelope());
    }
    writeStepEvent(TraceLog.STEP_START, operation, step);
  }

  @Override
  public void onStepEnd(Operation operation, int step) {
    writeStepEvent(TraceLog.STEP_END, operation, step);
  }

  @Override
  public void onFinish(Operation operation) {
    Failure failure = operation.failure();
    boolean isCancellation =
        failure != null
            && failure.kind() == Failure.FailureKind.CANCELLED
            && operation instanceof PointToPointOperation
            && failure.ranks().contains(rank);
    byte kind =
        failure == null ? TraceLog.END : isCancellation ? TraceLog.CANCELLATION : TraceLog.FAILURE;
    beginEvent(kind, operation);
    log.commit();
    if (failure != null
        && !isCancellation
        && loggedFailures.size() < MAX_FAILURE_MESSAGES
        && loggedFailures.add(failure)) {
      writeText(TraceLog.FAILURE_MESSAGE, operation, failure.message());
    }
  }

  private void writeStepEvent(byte kind, Operation operation, int step) {
    if (oversizedSchedules.isEmpty() || !oversizedSchedules.contains(operation.schedule)) {
      beginEvent(kind, operation).putInt(step);
      log.commit();
    }
  }

  private void writeText(byte kind, Operation operation, String text) {
    byte[] utf8 = encodeText(text);
    if (!log.hasCapacity(MAX_EVENT_BYTES + utf8.length)) {
      rotatePage();
    }
    ScheduleCodec.writeString(utf8, beginEvent(kind, operation));
    log.commit();
  }

  private static byte[] encodeText(String text) {
    return (text.length() > MAX_TEXT_LENGTH ? text.substring(0, MAX_TEXT_LENGTH) + "…" : text)
        .getBytes(UTF_8);
  }

  private void writeMatchedStart(Operation operation, PointToPointEnvelope envelope) {
    int peer = operation.getPeerJobRank(0);
    boolean isReceive = operation.call().schedule().getInstruction(0).kind().isReceive();
    long channel = Hashes.mix(operation.context().id(), envelope.tag());
    channel = Hashes.mix(Hashes.mix(channel, isReceive ? peer : rank), isReceive ? rank : peer);
    if (messageCountByChannel.size() == MAX_CHANNELS) {
      messageCountByChannel.clear();
    }
    writeStart(operation, channel, messageCountByChannel.getAndIncrement(channel));
  }

  /** A second START record of an operation replaces every field of the first except the time. */
  private void writeStart(Operation operation, long context, long sequence) {
    if (!log.hasCapacity(MAX_EVENT_BYTES)) {
      rotatePage();
    }
    DefinitionEntry cached = definitions.get(operation.call());
    long definitionId =
        cached != null && cached.context == operation.context().getBaseContext()
            ? cached.id
            : writeDefinition(operation);
    beginEvent(TraceLog.START, operation).putLong(context).putLong(sequence).putLong(definitionId);
    log.commit();
  }

  private long writeDefinition(Operation operation) {
    CompiledCall call = operation.call();
    byte[] contextName = encodeText(operation.context().getBaseContext().name());
    byte[] signature = encodeText(call.signature().toString());
    SerializedSchedule schedule = serializeSchedule(operation);
    byte flag =
        operation instanceof CollectiveOperation ? TraceLog.COLLECTIVE : TraceLog.POINT_TO_POINT;
    // The START record that follows must be in the same page.
    int otherBytes =
        DEFINITION_FIXED_BYTES + contextName.length + signature.length + MAX_EVENT_BYTES;
    if (!log.fitsInPage(otherBytes + ScheduleCodec.getEncodedSize(schedule))) {
      schedule = SerializedSchedule.EMPTY;
      flag = TraceLog.COLLECTIVE_WITHOUT_STEPS;
    }
    if (!log.hasCapacity(otherBytes + ScheduleCodec.getEncodedSize(schedule))) {
      rotatePage();
    }
    long id = nextDefinitionId++;
    ByteBuffer out = log.tail().put(TraceLog.DEFINITION).putLong(id);
    ScheduleCodec.writeString(contextName, out);
    ScheduleCodec.writeString(signature, out);
    ScheduleCodec.write(schedule, out.put(flag));
    if (operation instanceof CollectiveOperation && hasFixedSizes(call.schedule())) {
      definitions.put(call, new DefinitionEntry(operation.context().getBaseContext(), id));
      lastCachedDefinitionId = id;
    }
    if (flag == TraceLog.COLLECTIVE_WITHOUT_STEPS) {
      oversizedSchedules.add(call.schedule());
    }
    return id;
  }

  private SerializedSchedule serializeSchedule(Operation operation) {
    PointToPointEnvelope envelope =
        operation instanceof PointToPointOperation message ? message.envelope() : null;
    if (envelope != null && envelope.peer() == operation.context().group().rank()) {
      return SerializedSchedule.EMPTY;
    }
    boolean anyPeer = envelope != null && envelope.peer() == PointToPointEnvelope.ANY;
    return SerializedSchedule.of(
        operation.call().schedule(),
        operation::getByteCount,
        step -> anyPeer ? -1 : operation.getPeerJobRank(step));
  }

  private static boolean hasFixedSizes(Schedule schedule) {
    return IntStream.range(0, schedule.size())
        .noneMatch(step -> schedule.getInstruction(step).bytes() == Step.WHOLE_SLOT);
  }

  private ByteBuffer beginEvent(byte kind, Operation operation) {
    if (!log.hasCapacity(MAX_EVENT_BYTES)) {
      rotatePage();
    }
    return log.tail().put(kind).putInt((int) operation.startIndex()).putLong(System.nanoTime());
  }

  private void rotatePage() {
    log.rotatePage();
    definitions.clear();
  }
}
