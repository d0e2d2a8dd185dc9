package dev.skewscope.model.snapshot;

import java.util.stream.IntStream;

/** Slots from {@code first} to {@code last}, both included. */
public record SlotRange(int first, int last) {
  public int size() {
    return last - first + 1;
  }

  public IntStream stream() {
    return IntStream.rangeClosed(first, last);
  }
}
