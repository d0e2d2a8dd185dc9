package dev.skewscope.collectors.live.scan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.collectors.resp.InfoReply;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ScanRateControllerTest {
  private static final long MILLISECOND = 1_000_000;

  private ScanRateController controller = new ScanRateController(0.25, MILLISECOND / 10);
  private long nanos;
  private long ownCommands;
  private long otherCommands;
  private long replicatedCommands;
  private long micros;
  private double cpuSeconds;
  private int replicatedCommandsPerSample;

  @Test
  void throttlesUnlessNodeIsIdle() {
    assertThat(controller.isThrottling()).isTrue();
    addSamples(5, 1, 0, 1);
    assertThat(controller.isThrottling()).isFalse();
    assertThat(controller.getBatchSteps()).isGreaterThan(800);

    addSamples(1, 200, 0, 1);
    assertThat(controller.isThrottling()).isTrue();
    addSamples(15, 0, 0, 1);
    assertThat(controller.isThrottling()).isFalse();
  }

  @Test
  void replicationStreamIsNotClientTrafficWhileIgnored() {
    replicatedCommandsPerSample = 5_000;
    controller.setIgnoresReplication(true);
    addSamples(15, 0, 0.2, 1);
    assertThat(controller.isThrottling()).isFalse();
    addSamples(1, 200, 0.2, 1);
    assertThat(controller.isThrottling()).isTrue();
    controller.setIgnoresReplication(false);
    addSamples(15, 0, 0.2, 1);
    assertThat(controller.isThrottling()).isTrue();
  }

  @Test
  void reducesDutyCycleAsLoadRises() {
    addSamples(15, 200, 0, 1);
    assertThat(computeDutyCycle()).isBetween(0.24, 0.2501);
    addSamples(15, 5_000, 0.5, 1);
    assertThat(computeDutyCycle()).isBetween(0.07, 0.08);
    addSamples(15, 10_000, 1, 1);
    assertThat(computeDutyCycle()).isBetween(0.04, 0.06);
  }

  @Test
  void shrinksBatchImmediatelyForExpensiveKeys() {
    addSamples(5, 200, 0, 1);
    int cheapBatchSteps = controller.getBatchSteps();
    addSamples(1, 200, 0, 30);
    assertThat(controller.getBatchSteps()).isLessThan(cheapBatchSteps / 10);
  }

  @Test
  void countsWaitTimeTowardPause() {
    addSamples(5, 200, 0, 1);
    assertThat(controller.computePauseNanos(500, MILLISECOND)).isPositive();
    assertThat(controller.computePauseNanos(500, 20 * MILLISECOND)).isZero();
  }

  @Test
  void growsWindowWithRoundTripTime() {
    controller = new ScanRateController(0.25, 20 * MILLISECOND);
    addSamples(5, 0, 0, 1);
    assertThat(controller.getMaxStepsInFlight()).isGreaterThan(10_000);
    assertThat(controller.getMaxCursors()).isGreaterThan(15);
  }

  @Test
  void throttlesWithoutCountersButNotAtFullMaxLoad() {
    for (int sampleIndex = 0; sampleIndex < 20; sampleIndex++) {
      controller.update(
          new ServerLoadSample(sampleIndex * 100 * MILLISECOND, InfoReply.parse(""), 0, 0));
    }
    assertThat(controller.isThrottling()).isTrue();
    assertThat(new ScanRateController(1, MILLISECOND).isThrottling()).isFalse();
  }

  @Test
  void limitsPipelineToFreeMemory() {
    controller = new ScanRateController(0.25, 20 * MILLISECOND);
    addSamples(5, 0, 0, 1);
    int unlimitedWindow = controller.getMaxStepsInFlight();
    controller.limitMemory(0, 100);
    assertThat(controller.getMaxStepsInFlight() * 100).isBetween(1, 32 << 10);
    controller.limitMemory(0, 1 << 20);
    assertThat(controller.getBatchSteps()).isOne();
    assertThat(controller.getMaxStepsInFlight()).isEqualTo(2);
    controller.limitMemory(Long.MAX_VALUE, 100);
    assertThat(controller.getMaxStepsInFlight()).isEqualTo(unlimitedWindow);
  }

  @Test
  void freeMemoryIsSmallerOfMaxmemoryAndHost() {
    String host = "total_system_memory:1000\nused_memory_rss:900\nused_memory:800\n";
    assertThat(
            new ServerLoadSample(0, InfoReply.parse(host + "maxmemory:5000"), 0, 0).getFreeBytes())
        .isEqualTo(100);
    assertThat(
            new ServerLoadSample(0, InfoReply.parse(host + "maxmemory:830"), 0, 0).getFreeBytes())
        .isEqualTo(30);
    assertThat(new ServerLoadSample(0, InfoReply.parse("maxmemory:830"), 0, 0).getFreeBytes())
        .isZero();
  }

  /** The duty cycle of a 1 ms round and the pause after it. */
  private double computeDutyCycle() {
    return MILLISECOND / (double) (MILLISECOND + controller.computePauseNanos(10_000, MILLISECOND));
  }

  /** Adds load samples 100 ms apart, each with 1,000 scan commands. */
  private void addSamples(
      int sampleCount, int otherCommandsPerSample, double otherClientLoad, int microsPerCommand) {
    for (int sampleIndex = 0; sampleIndex < sampleCount; sampleIndex++) {
      nanos += 100 * MILLISECOND;
      replicatedCommands += replicatedCommandsPerSample;
      ownCommands += 1_000;
      otherCommands += otherCommandsPerSample;
      micros += 1_000L * microsPerCommand;
      cpuSeconds += otherClientLoad / 10;
      Map<String, String> fields =
          Map.of(
              "total_commands_processed",
              "" + (ownCommands + otherCommands + replicatedCommands),
              "cmdstat_set",
              "calls=" + replicatedCommands,
              "cmdstat_memory|usage",
              "calls=" + ownCommands + ",usec=" + micros,
              "used_cpu_user",
              "" + cpuSeconds);
      controller.update(
          new ServerLoadSample(nanos, new InfoReply(fields), ownCommands, ownCommands));
    }
  }
}
