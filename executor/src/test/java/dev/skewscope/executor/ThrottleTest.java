package dev.skewscope.executor;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ThrottleTest {
  private Throttle.Sample sample = new Throttle.Sample(0, 0, 0, 0);
  private final Throttle throttle = new Throttle(sample);

  @Test
  void doesNotPauseOnNodeThatOnlyMigrates() {
    assertThat(addSecond(1.0, 10)).isZero();
    assertThat(throttle.isServing()).isFalse();
  }

  @Test
  void pausesLongerWhileServingNodeIsBusyAndThenRecovers() {
    assertThat(addSecond(0.3, 50_000)).isZero();
    assertThat(IntStream.range(0, 6).mapToObj(_ -> addSecond(0.9, 50_000)))
        .containsExactly(0.5, 1.0, 2.0, 4.0, 8.0, 8.0);
    assertThat(IntStream.range(0, 5).mapToObj(_ -> addSecond(0.3, 50_000)))
        .containsExactly(4.0, 2.0, 1.0, 0.5, 0.0);
  }

  @Test
  void pausesOnNodeThatServesFewExpensiveCommands() {
    assertThat(addSecond(0.9, 20, 0.5)).isPositive();
  }

  @Test
  void pausesOnBusyNodeThatItsHostThrottles() {
    assertThat(addSecond(0.25, 5_000, 0.9)).isPositive();
  }

  private double addSecond(double cpuSeconds, long commandCount) {
    return addSecond(cpuSeconds, commandCount, 0);
  }

  /** Returns the pause ratio after one more second. */
  private double addSecond(double cpuSeconds, long commandCount, double commandSeconds) {
    sample =
        new Throttle.Sample(
            sample.nanos() + 1_000_000_000,
            sample.cpuSeconds() + cpuSeconds,
            sample.commandCount() + commandCount,
            sample.commandSeconds() + commandSeconds);
    throttle.addSample(sample);
    return throttle.getPauseRatio();
  }
}
