package dev.tutti.kernel;

import dev.tutti.shaded.agrona.UnsafeApi;
import org.jspecify.annotations.Nullable;

/**
 * Unaligned loads and stores of one width. Each constant overrides the methods, because the JIT
 * does not inline calls in a switch case that was rare during profiling.
 */
enum WordAccessor {
  BYTE {
    @Override
    long load(@Nullable Object base, long address) {
      return UnsafeApi.getByte(base, address);
    }

    @Override
    void store(@Nullable Object base, long address, long bits) {
      UnsafeApi.putByte(base, address, (byte) bits);
    }
  },
  SHORT {
    @Override
    long load(@Nullable Object base, long address) {
      return UnsafeApi.getShortUnaligned(base, address);
    }

    @Override
    void store(@Nullable Object base, long address, long bits) {
      UnsafeApi.putShortUnaligned(base, address, (short) bits);
    }
  },
  INT {
    @Override
    long load(@Nullable Object base, long address) {
      return UnsafeApi.getIntUnaligned(base, address);
    }

    @Override
    void store(@Nullable Object base, long address, long bits) {
      UnsafeApi.putIntUnaligned(base, address, (int) bits);
    }
  },
  LONG {
    @Override
    long load(@Nullable Object base, long address) {
      return UnsafeApi.getLongUnaligned(base, address);
    }

    @Override
    void store(@Nullable Object base, long address, long bits) {
      UnsafeApi.putLongUnaligned(base, address, bits);
    }
  };

  /** Loads a word, with sign extension. */
  abstract long load(@Nullable Object base, long address);

  abstract void store(@Nullable Object base, long address, long bits);
}
