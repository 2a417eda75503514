package dev.tutti.bench.programs;

import dev.tutti.Communicator;
import java.util.Arrays;
import java.util.Locale;

/** The programs, with the iterations of one run and the relative tolerance of their results. */
public enum ProgramKind {
  CG(15, 1e-10),
  FT(6, 1e-12),
  IS(10, 0),
  STENCIL(20, 1e-10),
  TRAINING(10, 1e-4);

  public final int iterationCount;
  final double tolerance;

  ProgramKind(int iterationCount, double tolerance) {
    this.iterationCount = iterationCount;
    this.tolerance = tolerance;
  }

  Program createProgram(Communicator world, CommunicationTimer timer, int[] parameters) {
    return switch (this) {
      case CG -> new CgProgram(world, timer, parameters[0], parameters[1], parameters[2]);
      case FT -> new FtProgram(world, timer, parameters[0], parameters[1], parameters[2]);
      case IS ->
          new IsProgram(
              world,
              timer,
              parameters[0],
              parameters[1],
              Arrays.copyOfRange(parameters, 2, parameters.length));
      case STENCIL -> new StencilProgram(world, timer, parameters[0]);
      case TRAINING -> new TrainingProgram(world, timer, parameters[0]);
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
