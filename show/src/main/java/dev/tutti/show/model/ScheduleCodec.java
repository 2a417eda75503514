package dev.tutti.show.model;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.tutti.schedule.Opcode;
import dev.tutti.schedule.OperandAddress;
import dev.tutti.schedule.Step;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * The binary encoding of a schedule, in the buffer's byte order: about 70 bytes per step. It is
 * part of the trace log format.
 */
public final class ScheduleCodec {
  private static final Opcode[] OPCODES = Opcode.values();

  private static final int HEADER_BYTES = Long.BYTES + 2 * Integer.BYTES;

  /** A step without the indices of its predecessors. */
  private static final int STEP_FIXED_BYTES = 1 + 8 * Integer.BYTES + 4 * Long.BYTES;

  private ScheduleCodec() {}

  /** Returns the number of bytes that {@link #write} produces for {@code schedule}. */
  public static long getEncodedSize(SerializedSchedule schedule) {
    long byteCount = HEADER_BYTES;
    for (Step step : schedule.steps()) {
      byteCount += STEP_FIXED_BYTES + (long) Integer.BYTES * step.after().size();
    }
    for (String label : getLabels(schedule)) {
      byteCount += Integer.BYTES + label.getBytes(UTF_8).length;
    }
    return byteCount;
  }

  public static void write(SerializedSchedule schedule, ByteBuffer out) {
    out.putLong(schedule.scratchBytes()).putInt(schedule.steps().size());
    for (Step step : schedule.steps()) {
      out.put((byte) step.kind().ordinal());
      out.putInt(step.peer()).putInt(step.ordinal()).putLong(step.bytes());
      for (OperandAddress address : List.of(step.target(), step.left(), step.right())) {
        out.putInt(address.slot()).putLong(address.offset());
      }
      out.putInt(step.reducer()).putInt(step.gate()).putInt(step.after().size());
      for (int predecessor : step.after()) {
        out.putInt(predecessor);
      }
    }
    out.putInt(getLabels(schedule).size());
    getLabels(schedule).forEach(label -> writeString(label.getBytes(UTF_8), out));
  }

  public static void writeString(byte[] utf8, ByteBuffer out) {
    out.putInt(utf8.length).put(utf8);
  }

  public static String readString(ByteBuffer in) {
    int length = in.getInt();
    String text = UTF_8.decode(in.slice(in.position(), length)).toString();
    in.position(in.position() + length);
    return text;
  }

  public static SerializedSchedule read(ByteBuffer in) {
    SerializedSchedule schedule = readWithoutLabels(in);
    List<String> labels = new ArrayList<>();
    for (int remaining = in.getInt(); remaining > 0; remaining--) {
      labels.add(readString(in));
    }
    return labels.isEmpty()
        ? schedule
        : new SerializedSchedule(schedule.steps(), schedule.scratchBytes(), labels);
  }

  /** Reads the encoding in a log of version 1. */
  public static SerializedSchedule readWithoutLabels(ByteBuffer in) {
    long scratchBytes = in.getLong();
    List<Step> steps = new ArrayList<>();
    for (int remaining = in.getInt(); remaining > 0; remaining--) {
      steps.add(
          new Step(
              OPCODES[in.get()],
              in.getInt(),
              in.getInt(),
              in.getLong(),
              readAddress(in),
              readAddress(in),
              readAddress(in),
              in.getInt(),
              null,
              in.getInt(),
              readIndices(in)));
    }
    return new SerializedSchedule(steps, scratchBytes, null);
  }

  private static List<String> getLabels(SerializedSchedule schedule) {
    return requireNonNullElse(schedule.labels(), List.of());
  }

  private static OperandAddress readAddress(ByteBuffer in) {
    return new OperandAddress(in.getInt(), in.getLong());
  }

  private static List<Integer> readIndices(ByteBuffer in) {
    List<Integer> indices = new ArrayList<>();
    for (int remaining = in.getInt(); remaining > 0; remaining--) {
      indices.add(in.getInt());
    }
    return indices;
  }
}
