// A three-dimensional fast Fourier transform. Each rank transforms its slab along two axes. One
// all-to-all of boxes then transposes the array, without packing, so that the third axis is local.
//
//   ./tutti run -n 4 examples/Fft.java

import dev.tutti.*;
import dev.tutti.data.*;

/** A power of two. */
static final int SIDE = 32;

static final Datatype COMPLEX = Datatype.FLOAT64.times(2);
static final double TOLERANCE = 1e-9;

void main() {
  Job.run(world -> {
    Layout slabs = Layout.ofBalanced(SIDE, world.size());
    int first = (int) slabs.offset(world.rank());
    int width = (int) slabs.count(world.rank());
    double[] signal = createSignal(first, width); // Indexed by [x - first][y][z].
    double[] spectrum = new double[signal.length]; // Indexed by [x][y - first][z].

    Span[] signalBoxes = new Span[world.size()];
    Span[] spectrumBoxes = new Span[world.size()];
    for (int peer = 0; peer < world.size(); peer++) {
      long offset = slabs.offset(peer);
      long count = slabs.count(peer);
      signalBoxes[peer] =
          Span.of(signal)
              .as(COMPLEX)
              .selectBox(
                  new long[] {width, SIDE, SIDE},
                  new long[] {0, offset, 0},
                  new long[] {width, count, SIDE});
      spectrumBoxes[peer] =
          Span.of(spectrum).as(COMPLEX).slice(offset * width * SIDE, count * width * SIDE);
    }

    transformAxis(signal, 1, -1);
    transformAxis(signal, SIDE, -1);
    world.allToAll(signalBoxes, spectrumBoxes).join();
    transformAxis(spectrum, width * SIDE, -1);
    double spectrumError = compareWithDefinition(spectrum, first, width);

    transformAxis(spectrum, width * SIDE, 1);
    world.allToAll(spectrumBoxes, signalBoxes).join();
    transformAxis(signal, SIDE, 1);
    transformAxis(signal, 1, 1);
    double signalError = compareWithSignal(signal, createSignal(first, width));

    double error = world.allReduce(Math.max(spectrumError, signalError), Op.MAX).join();
    if (!(error < TOLERANCE)) throw new AssertionError("the error is " + error);
    if (world.rank() == 0) {
      IO.println(
          "The transform of %d x %d x %d points on %d ranks and its inverse are correct to %.0e."
              .formatted(SIDE, SIDE, SIDE, world.size(), error));
    }
  });
}

/** Returns {@code width} planes of noise, with the real and imaginary parts interleaved. */
double[] createSignal(int first, int width) {
  return IntStream.range(first, first + width)
      .mapToObj(x -> new SplittableRandom(x).doubles(2 * SIDE * SIDE, -1, 1))
      .flatMapToDouble(plane -> plane)
      .toArray();
}

/** Transforms every line whose points are {@code stride} apart. A {@code sign} of 1 inverts. */
void transformAxis(double[] data, int stride, int sign) {
  for (int block = 0; block < data.length / 2; block += SIDE * stride) {
    for (int start = block; start < block + stride; start++) {
      double[] line = new double[2 * SIDE];
      Span points = Span.of(data).as(COMPLEX).slice(start, data.length / 2 - start);
      Span stored = points.selectStrided(SIDE, 1, stride);
      Span.of(line).as(COMPLEX).copyFrom(stored);
      stored.copyFrom(Span.of(transformLine(line, sign)).as(COMPLEX));
    }
  }
}

/** The radix-2 algorithm of Cooley and Tukey, in Stockham's order, which needs no bit reversal. */
double[] transformLine(double[] line, int sign) {
  for (int size = 1; size < SIDE; size *= 2) {
    double[] next = new double[line.length];
    for (int even = 0; even < SIDE / 2; even++) {
      int frequency = even % size;
      int odd = even + SIDE / 2;
      int low = 2 * even - frequency;
      double angle = sign * Math.PI * frequency / size;
      double real = line[2 * odd] * Math.cos(angle) - line[2 * odd + 1] * Math.sin(angle);
      double imaginary = line[2 * odd] * Math.sin(angle) + line[2 * odd + 1] * Math.cos(angle);
      next[2 * low] = line[2 * even] + real;
      next[2 * low + 1] = line[2 * even + 1] + imaginary;
      next[2 * (low + size)] = line[2 * even] - real;
      next[2 * (low + size) + 1] = line[2 * even + 1] - imaginary;
    }
    line = next;
  }
  return line;
}

/** Returns the largest error of one coefficient for each local y, against the defining sum. */
double compareWithDefinition(double[] spectrum, int first, int width) {
  double[] signal = createSignal(0, SIDE);
  double error = 0;
  for (int y = first; y < first + width; y++) {
    int x = (5 * y + 1) % SIDE;
    int z = (3 * y + 2) % SIDE;
    int index = (x * width + y - first) * SIDE + z;
    double real = -spectrum[2 * index];
    double imaginary = -spectrum[2 * index + 1];
    for (int point = 0; point < signal.length / 2; point++) {
      int phase = point / SIDE / SIDE * x + point / SIDE % SIDE * y + point % SIDE * z;
      double angle = -2 * Math.PI * (phase % SIDE) / SIDE;
      real += signal[2 * point] * Math.cos(angle) - signal[2 * point + 1] * Math.sin(angle);
      imaginary += signal[2 * point] * Math.sin(angle) + signal[2 * point + 1] * Math.cos(angle);
    }
    error = Math.max(error, Math.hypot(real, imaginary));
  }
  return error;
}

/** Returns the largest error of {@code restored}, which the two transforms have scaled. */
double compareWithSignal(double[] restored, double[] signal) {
  return IntStream.range(0, signal.length)
      .mapToDouble(i -> Math.abs(restored[i] / (SIDE * SIDE * SIDE) - signal[i]))
      .reduce(0, Math::max);
}
