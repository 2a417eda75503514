package dev.tutti.bench.programs;

/** An unscaled radix-2 transform of complex numbers, which are pairs of doubles. */
final class FourierTransform {
  private final int length;
  private final double[] cosines;
  private final double[] sines;

  /** {@code length} is a power of two. */
  FourierTransform(int length) {
    this.length = length;
    cosines = new double[length / 2];
    sines = new double[length / 2];
    for (int i = 0; i < length / 2; i++) {
      cosines[i] = Math.cos(2 * Math.PI * i / length);
      sines[i] = Math.sin(2 * Math.PI * i / length);
    }
  }

  /**
   * Transforms the axis of {@code data} whose elements are {@code stride} doubles apart, in place.
   * {@code sign} is that of the exponent.
   */
  void transformAxis(double[] data, int stride, int sign) {
    for (int start = 0; start < data.length; start += length * stride) {
      reverseBitOrder(data, start, stride);
      for (int half = 1; half < length; half *= 2) {
        combineHalves(data, start, stride, half, sign);
      }
    }
  }

  private void reverseBitOrder(double[] data, int start, int stride) {
    for (int row = 0, reversed = 0; row < length; row++) {
      if (row < reversed) {
        swapRows(data, start + row * stride, start + reversed * stride, stride);
      }
      int bit = length / 2;
      for (; (reversed & bit) != 0; bit /= 2) {
        reversed ^= bit;
      }
      reversed |= bit;
    }
  }

  private static void swapRows(double[] data, int first, int second, int stride) {
    for (int i = 0; i != stride; i++) {
      double value = data[first + i];
      data[first + i] = data[second + i];
      data[second + i] = value;
    }
  }

  private void combineHalves(double[] data, int start, int stride, int half, int sign) {
    int rootStep = length / (2 * half);
    int distance = half * stride;
    for (int group = 0; group < length; group += 2 * half) {
      for (int row = 0; row < half; row++) {
        double cosine = cosines[row * rootStep];
        double sine = sign * sines[row * rootStep];
        int first = start + (group + row) * stride;
        // For a row of one number, entering the compiled loop would cost more than its body.
        if (stride == 2) {
          combinePair(data, first, first + distance, cosine, sine);
        } else {
          for (int even = first; even < first + stride; even += 2) {
            combinePair(data, even, even + distance, cosine, sine);
          }
        }
      }
    }
  }

  /** All loads precede the stores, since Java has no counterpart of C's {@code restrict}. */
  private static void combinePair(double[] data, int even, int odd, double cosine, double sine) {
    double real = cosine * data[odd] - sine * data[odd + 1];
    double imaginary = cosine * data[odd + 1] + sine * data[odd];
    double evenReal = data[even];
    double evenImaginary = data[even + 1];
    data[odd] = evenReal - real;
    data[odd + 1] = evenImaginary - imaginary;
    data[even] = evenReal + real;
    data[even + 1] = evenImaginary + imaginary;
  }
}
