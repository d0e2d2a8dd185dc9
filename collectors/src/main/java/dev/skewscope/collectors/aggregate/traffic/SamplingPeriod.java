package dev.skewscope.collectors.aggregate.traffic;

/** The sampled time: {@code seconds} in total, across {@code windows} separate windows. */
public record SamplingPeriod(double seconds, int windows, long unparsedLines) {}
