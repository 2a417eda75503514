package dev.tutti.bench.mesh;

import dev.tutti.Halo.Neighbour;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.PrimitiveIterator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** One rank's halo, in a file of integers that both Tutti's benchmark and meshbench.c read. */
record HaloFile(int itemCount, List<Neighbour> neighbours) {
  static HaloFile read(String filePrefix, int rank) {
    String text;
    try {
      text = Files.readString(Path.of(filePrefix + "." + rank));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    PrimitiveIterator.OfInt numbers =
        Arrays.stream(text.split(" ")).mapToInt(Integer::parseInt).iterator();
    int itemCount = numbers.nextInt();
    List<Neighbour> neighbours = new ArrayList<>();
    for (int remaining = numbers.nextInt(); remaining > 0; remaining--) {
      neighbours.add(new Neighbour(numbers.nextInt(), readArray(numbers), readArray(numbers)));
    }
    return new HaloFile(itemCount, neighbours);
  }

  private static int[] readArray(PrimitiveIterator.OfInt numbers) {
    int[] list = new int[numbers.nextInt()];
    Arrays.setAll(list, _ -> numbers.nextInt());
    return list;
  }

  void write(Path filePrefix, int rank) throws IOException {
    var numbers = IntStream.builder().add(itemCount).add(neighbours.size());
    for (Neighbour neighbour : neighbours) {
      numbers.add(neighbour.rank());
      for (int[] list : List.of(neighbour.shared(), neighbour.ghosts())) {
        numbers.add(list.length);
        Arrays.stream(list).forEach(numbers);
      }
    }
    Files.writeString(
        Path.of(filePrefix + "." + rank),
        numbers.build().mapToObj(Integer::toString).collect(Collectors.joining(" ")));
  }
}
