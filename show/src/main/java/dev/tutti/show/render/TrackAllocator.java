package dev.tutti.show.render;

import static java.util.Comparator.comparingLong;

import java.util.PriorityQueue;

/** Assigns intervals, given in order of start time, to tracks so that none overlap in a track. */
public final class TrackAllocator {
  private record OccupiedTrack(int track, long until) {}

  private final PriorityQueue<OccupiedTrack> occupied =
      new PriorityQueue<>(comparingLong(OccupiedTrack::until));
  private final PriorityQueue<Integer> free = new PriorityQueue<>();

  /** Returns the lowest track that is free from {@code start} to {@code end}, inclusive. */
  public int allocateTrack(long start, long end) {
    while (!occupied.isEmpty() && occupied.element().until < start) {
      free.add(occupied.remove().track);
    }
    int track = free.isEmpty() ? trackCount() : free.remove();
    occupied.add(new OccupiedTrack(track, end));
    return track;
  }

  public int trackCount() {
    return occupied.size() + free.size();
  }
}
