package dev.skewscope.model.snapshot;

/** The number of values that are at least {@code from} and below the next bucket's {@code from}. */
public record HistogramBucket(long from, long count) {}
