package dev.skewscope.collectors.resp;

import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;

/** Counts what our own connections add to one server's counters, so that rates can exclude it. */
public final class SelfTrafficCounters {
  private final AtomicLongArray callCounts = new AtomicLongArray(AllowedCommand.values().length);
  private final AtomicLong sentBytes = new AtomicLong();
  private final AtomicLong receivedBytes = new AtomicLong();
  private final AtomicLong connectionCount = new AtomicLong();
  private final AtomicLong cpuMicros = new AtomicLong();

  /** Commands are counted when sent, so this may exceed the server's count by those in flight. */
  public long getCommandCount() {
    return Arrays.stream(AllowedCommand.values()).mapToLong(this::getCallCount).sum();
  }

  public long getCallCount(AllowedCommand command) {
    return callCounts.get(command.ordinal());
  }

  public long getSentBytes() {
    return sentBytes.get();
  }

  public long getReceivedBytes() {
    return receivedBytes.get();
  }

  public long getConnectionCount() {
    return connectionCount.get();
  }

  /**
   * Adds server CPU time that we caused and INFO commandstats omits: writing our MONITOR output.
   */
  public void addCpuMicros(long micros) {
    cpuMicros.addAndGet(micros);
  }

  public long getCpuMicros() {
    return cpuMicros.get();
  }

  void recordSent(CommandBatch batch) {
    for (int command = 0; command < callCounts.length(); command++) {
      if (batch.getCommandCount(command) > 0) {
        callCounts.addAndGet(command, batch.getCommandCount(command));
      }
    }
    sentBytes.addAndGet(batch.getByteCount());
  }

  void recordReceived(int bytes) {
    receivedBytes.addAndGet(bytes);
  }

  void recordConnection() {
    connectionCount.incrementAndGet();
  }
}
