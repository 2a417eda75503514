package dev.tutti.cli.launcher;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Standard output that records a write error, which {@code PrintStream} would discard. */
public final class CheckedStandardOutput extends OutputStream {
  private final OutputStream stream = new FileOutputStream(FileDescriptor.out);
  private volatile @Nullable OutputFailure failure;

  @Override
  public void write(int value) throws IOException {
    write(new byte[] {(byte) value}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    try {
      stream.write(bytes, offset, length);
    } catch (IOException e) {
      failure = new OutputFailure("standard output", e);
      throw e;
    }
  }

  public Optional<OutputFailure> getFailure() {
    return Optional.ofNullable(failure);
  }
}
