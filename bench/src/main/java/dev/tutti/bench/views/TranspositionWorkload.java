package dev.tutti.bench.views;

import dev.tutti.Communicator;
import dev.tutti.cli.measure.workload.Workload;
import dev.tutti.data.Span;
import java.util.Arrays;

/**
 * Redistributes a cube of doubles from blocks along axis 1 to blocks along axis 2, as an FFT does.
 */
final class TranspositionWorkload implements Workload {
  private final Communicator world;
  private final boolean usesViews;
  private final ArrayBox wholeInput;
  private final ArrayBox[] sent;
  private final ArrayBox[] received;
  private final Span[] sentViews;
  private final Span[] receivedViews;
  private final double[] sendBuffer;
  private final double[] receiveBuffer;

  TranspositionWorkload(Communicator world, boolean usesViews, int side) {
    this.world = world;
    this.usesViews = usesViews;
    int width = side / world.size();
    double[] input = new double[side * side * width];
    double[] output = new double[input.length];
    int[] count = {side, width, width};
    int[] inputShape = {side, width, side};
    wholeInput = new ArrayBox(input, inputShape, new int[3], inputShape);
    sent = new ArrayBox[world.size()];
    received = new ArrayBox[world.size()];
    for (int peer = 0; peer < world.size(); peer++) {
      sent[peer] = new ArrayBox(input, inputShape, new int[] {0, 0, peer * width}, count);
      received[peer] =
          new ArrayBox(
              output, new int[] {side, side, width}, new int[] {0, peer * width, 0}, count);
    }
    sentViews = Arrays.stream(sent).map(ArrayBox::getView).toArray(Span[]::new);
    receivedViews = Arrays.stream(received).map(ArrayBox::getView).toArray(Span[]::new);
    sendBuffer = new double[usesViews ? 0 : world.size() * sent[0].getElementCount()];
    receiveBuffer = new double[sendBuffer.length];
  }

  @Override
  public void runIteration(long iteration) {
    wholeInput.writeSamples((double) (iteration + world.rank()));
    if (usesViews) {
      world.allToAll(sentViews, receivedViews).join();
    } else {
      transposePacked();
    }
    for (int peer = 0; peer < received.length; peer++) {
      received[peer].checkSamples((double) (iteration + peer));
    }
  }

  private void transposePacked() {
    int blockLength = sent[0].getElementCount();
    for (int peer = 0; peer < sent.length; peer++) {
      sent[peer].pack(sendBuffer, peer * blockLength);
    }
    world.allToAll(Span.of(sendBuffer), Span.of(receiveBuffer)).join();
    for (int peer = 0; peer < sent.length; peer++) {
      received[peer].unpack(receiveBuffer, peer * blockLength);
    }
  }
}
