package dev.tutti.data.access;

import dev.tutti.access.HiddenMembers;
import dev.tutti.data.Datatype;
import dev.tutti.data.Op;
import dev.tutti.data.Span;
import dev.tutti.kernel.ScalarType;
import dev.tutti.memory.MemoryRegion;
import dev.tutti.memory.Reducer;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;

/** The package-private members of {@code dev.tutti.data} that Tutti's other packages use. */
public final class DataAccess {
  private static final HiddenMembers MEMBERS = new HiddenMembers(MethodHandles.lookup());
  private static final Class<?> TYPE_CODES = MEMBERS.findClass("dev.tutti.data.TypeCodes");
  private static final MethodHandle GET_MEMORY = MEMBERS.findMethod(Span.class, "memory");
  private static final MethodHandle CREATE_SPAN =
      MEMBERS.findMethod(Span.class, "over", MemoryRegion.class, Datatype.class);
  private static final MethodHandle GET_REDUCER =
      MEMBERS.findMethod(Op.class, "reducer", Datatype.class);
  private static final MethodHandle GET_SCALAR = MEMBERS.findMethod(Datatype.class, "scalar");
  private static final MethodHandle GET_OP_FINGERPRINT =
      MEMBERS.findMethod(Op.class, "fingerprint");
  private static final MethodHandle GET_TYPE_FINGERPRINT =
      MEMBERS.findMethod(Datatype.class, "fingerprint");
  private static final MethodHandle ENCODE_COMPONENT =
      MEMBERS.findMethod(TYPE_CODES, "encodeComponent", Datatype.class);
  private static final MethodHandle ENCODE_TYPE =
      MEMBERS.findMethod(TYPE_CODES, "encodeType", Datatype.class);
  private static final MethodHandle DESCRIBE_TYPE_CODE =
      MEMBERS.findMethod(TYPE_CODES, "describeCode", long.class);
  private static final MethodHandle DECODE_BYTE_SIZE =
      MEMBERS.findMethod(TYPE_CODES, "decodeByteSize", long.class);

  private DataAccess() {}

  public static MemoryRegion getMemory(Span span) {
    try {
      return (MemoryRegion) GET_MEMORY.invokeExact(span);
    } catch (Throwable e) {
      throw HiddenMembers.rethrow(e);
    }
  }

  public static Span createSpan(MemoryRegion memory, Datatype type) {
    try {
      return (Span) CREATE_SPAN.invokeExact(memory, type);
    } catch (Throwable e) {
      throw HiddenMembers.rethrow(e);
    }
  }

  public static Reducer getReducer(Op op, Datatype type) {
    try {
      return (Reducer) GET_REDUCER.invokeExact(op, type);
    } catch (Throwable e) {
      throw HiddenMembers.rethrow(e);
    }
  }

  public static ScalarType getScalar(Datatype type) {
    try {
      return (ScalarType) GET_SCALAR.invokeExact(type);
    } catch (Throwable e) {
      throw HiddenMembers.rethrow(e);
    }
  }

  public static long getOpFingerprint(Op op) {
    try {
      return (long) GET_OP_FINGERPRINT.invokeExact(op);
    } catch (Throwable e) {
      throw HiddenMembers.rethrow(e);
    }
  }

  public static long getTypeFingerprint(Datatype type) {
    try {
      return (long) GET_TYPE_FINGERPRINT.invokeExact(type);
    } catch (Throwable e) {
      throw HiddenMembers.rethrow(e);
    }
  }

  public static int encodeComponent(Datatype type) {
    try {
      return (int) ENCODE_COMPONENT.invokeExact(type);
    } catch (Throwable e) {
      throw HiddenMembers.rethrow(e);
    }
  }

  public static long encodeType(Datatype type) {
    try {
      return (long) ENCODE_TYPE.invokeExact(type);
    } catch (Throwable e) {
      throw HiddenMembers.rethrow(e);
    }
  }

  public static String describeTypeCode(long code) {
    try {
      return (String) DESCRIBE_TYPE_CODE.invokeExact(code);
    } catch (Throwable e) {
      throw HiddenMembers.rethrow(e);
    }
  }

  public static long decodeByteSize(long code) {
    try {
      return (long) DECODE_BYTE_SIZE.invokeExact(code);
    } catch (Throwable e) {
      throw HiddenMembers.rethrow(e);
    }
  }
}
