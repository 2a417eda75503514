package dev.tutti.bench.programs;

import dev.tutti.Communicator;
import dev.tutti.data.Op;
import dev.tutti.data.Span;

/**
 * NAS FT: solves a diffusion equation by 3-D Fourier transforms. Each rank has a slab of z in
 * space, and a slab of y in the spectrum. The results are each iteration's complex checksum.
 */
final class FtProgram implements Program {
  private static final double DIFFUSIVITY = 1e-6;
  private static final int CHECKSUM_POINT_COUNT = 1024;

  private final Communicator world;
  private final CommunicationTimer timer;
  private final int sizeX;
  private final int sizeY;
  private final int sizeZ;
  private final int localSizeY;
  private final int localSizeZ;
  private final FourierTransform transformX;
  private final FourierTransform transformY;
  private final FourierTransform transformZ;

  /** Indexed by [local z][y][x]. */
  private final double[] field;

  /** Indexed by [z][local y][x], as are the decay factors. */
  private final double[] spectrum;

  private final double[] decayFactors;
  private final double[] packed;

  FtProgram(Communicator world, CommunicationTimer timer, int sizeX, int sizeY, int sizeZ) {
    if (sizeY % world.size() != 0 || sizeZ % world.size() != 0) {
      throw new IllegalArgumentException(
          "FT needs a rank count that divides %d and %d".formatted(sizeY, sizeZ));
    }
    this.world = world;
    this.timer = timer;
    this.sizeX = sizeX;
    this.sizeY = sizeY;
    this.sizeZ = sizeZ;
    localSizeY = sizeY / world.size();
    localSizeZ = sizeZ / world.size();
    transformX = new FourierTransform(sizeX);
    transformY = new FourierTransform(sizeY);
    transformZ = new FourierTransform(sizeZ);
    decayFactors = new double[sizeX * sizeY * localSizeZ];
    field = new double[2 * decayFactors.length];
    spectrum = new double[field.length];
    packed = new double[field.length];
    for (int i = 0; i < decayFactors.length; i++) {
      int squaredFrequency =
          squareFrequency(i % sizeX, sizeX)
              + squareFrequency(world.rank() * localSizeY + i / sizeX % localSizeY, sizeY)
              + squareFrequency(i / sizeX / localSizeY, sizeZ);
      decayFactors[i] = Math.exp(-4 * DIFFUSIVITY * Math.PI * Math.PI * squaredFrequency);
    }
  }

  private static int squareFrequency(int index, int size) {
    int frequency = Math.min(index, size - index);
    return frequency * frequency;
  }

  @Override
  public double[] run(int iterationCount) {
    var random = new NasRandom((long) world.rank() * field.length);
    for (int i = 0; i < field.length; i++) {
      field[i] = random.nextDouble();
    }
    transformPlanes(1);
    copyBlocks(true);
    timer.awaitCall(() -> world.allToAll(Span.of(packed), Span.of(spectrum)));
    transformZ.transformAxis(spectrum, 2 * sizeX * localSizeY, 1);

    double[] checksums = new double[2 * iterationCount];
    for (int iteration = 0; iteration < iterationCount; iteration++) {
      evolveSpectrum();
      transformZ.transformAxis(field, 2 * sizeX * localSizeY, -1);
      timer.awaitCall(() -> world.allToAll(Span.of(field), Span.of(packed)));
      copyBlocks(false);
      transformPlanes(-1);
      double[] terms = sumChecksumPoints();
      Span checksum = Span.of(checksums).slice(2L * iteration, 2);
      timer.awaitCall(() -> world.reduce(Span.of(terms), checksum, Op.SUM, 0));
    }
    return checksums;
  }

  /** Advances the spectrum by one time step, and copies it to the field's memory. */
  private void evolveSpectrum() {
    for (int i = 0; i < spectrum.length; i++) {
      spectrum[i] *= decayFactors[i / 2];
      field[i] = spectrum[i];
    }
  }

  private void transformPlanes(int sign) {
    transformX.transformAxis(field, 2, sign);
    transformY.transformAxis(field, 2 * sizeX, sign);
  }

  /** Copies between the field and the layout [rank][local z][local y][x]. */
  private void copyBlocks(boolean packing) {
    int length = 2 * sizeX * localSizeY;
    for (int peer = 0; peer < world.size(); peer++) {
      for (int z = 0; z < localSizeZ; z++) {
        int fieldIndex = (z * world.size() + peer) * length;
        int packedIndex = (peer * localSizeZ + z) * length;
        if (packing) {
          System.arraycopy(field, fieldIndex, packed, packedIndex, length);
        } else {
          System.arraycopy(packed, packedIndex, field, fieldIndex, length);
        }
      }
    }
  }

  private double[] sumChecksumPoints() {
    double[] sum = new double[2];
    double pointCount = (double) sizeX * sizeY * sizeZ;
    for (int j = 1; j <= CHECKSUM_POINT_COUNT; j++) {
      int z = 5 * j % sizeZ - world.rank() * localSizeZ;
      if (z >= 0 && z < localSizeZ) {
        int index = 2 * ((z * sizeY + 3 * j % sizeY) * sizeX + j % sizeX);
        sum[0] += field[index] / pointCount;
        sum[1] += field[index + 1] / pointCount;
      }
    }
    return sum;
  }
}
