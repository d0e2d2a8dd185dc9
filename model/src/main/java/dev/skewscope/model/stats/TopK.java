package dev.skewscope.model.stats;

import java.util.List;
import java.util.Objects;
import java.util.TreeSet;

/**
 * The highest-scoring items of a stream, independent of arrival order. Call {@link #wouldAdmit}
 * before allocating an item, since nearly all are rejected.
 */
public final class TopK<T> {
  /** An item's {@code id} breaks ties, and makes the same item offered twice count once. */
  private record Scored<T>(double score, long id, T item) implements Comparable<Scored<T>> {
    @Override
    public int compareTo(Scored<T> other) {
      return score == other.score ? Long.compare(id, other.id) : Double.compare(score, other.score);
    }
  }

  private final TreeSet<Scored<T>> retained = new TreeSet<>();
  private int limit;
  private double maxEvictedScore = -1;
  private long maxEvictedId;

  public TopK(int limit) {
    this.limit = limit;
  }

  /** Scores are not negative. */
  public boolean wouldAdmit(double score, long id) {
    return score > maxEvictedScore || (score == maxEvictedScore && id > maxEvictedId);
  }

  public void add(double score, long id, T item) {
    if (wouldAdmit(score, id)) {
      retained.add(new Scored<>(score, id, item));
      shrinkTo(limit);
    }
  }

  public void addAll(TopK<T> other) {
    other.retained.forEach(scored -> add(scored.score(), scored.id(), scored.item()));
  }

  public void shrinkTo(int smallerLimit) {
    limit = Math.min(limit, smallerLimit);
    while (retained.size() > limit) {
      Scored<T> evicted = Objects.requireNonNull(retained.pollFirst());
      maxEvictedScore = evicted.score();
      maxEvictedId = evicted.id();
    }
  }

  /** Returns 0 if nothing was evicted. */
  public double getMaxEvictedScore() {
    return Math.max(0, maxEvictedScore);
  }

  /** In descending order of score. */
  public List<T> getItems() {
    return retained.descendingSet().stream().map(Scored::item).toList();
  }
}
