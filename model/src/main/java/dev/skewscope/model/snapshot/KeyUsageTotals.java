package dev.skewscope.model.snapshot;

/**
 * Sums over every key of a shape, which only an RDB file provides. A dump has idle times only under
 * an LRU policy, and LFU counters only under an LFU policy.
 */
public record KeyUsageTotals(
    long keysWithTtl,
    long ttlSeconds,
    long keysWithIdleTime,
    long idleSeconds,
    long keysWithLfuCounter,
    long lfuCounters) {}
