package dev.skewscope.collectors.live.monitor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.collectors.resp.InfoReply;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MonitorWindowPlanTest {
  private static final long MIB = 1 << 20;

  @Property(seed = "20270106", tries = 3000)
  void windowStaysWithinMemoryAndCpuLimits(
      @ForAll @IntRange(max = 20) int opsBits,
      @ForAll @IntRange(min = 4, max = 22) int requestBits,
      @ForAll @IntRange(min = 10, max = 36) int freeBytesBits,
      @ForAll MonitorFailsafe failsafe) {
    double ops = 1L << opsBits;
    double input = ops * (1L << requestBits);
    long freeBytes = 1L << freeBytesBits;
    if (MonitorWindowPlan.of(createInputs(ops, input, freeBytes), failsafe)
        instanceof MonitorWindowPlan.Attach plan) {
      assertThat(failsafe).isNotEqualTo(MonitorFailsafe.NONE);
      assertThat(freeBytes).isGreaterThanOrEqualTo(64 * MIB);
      assertThat(4 * input * (plan.seconds() + failsafe.getOverrunSeconds()))
          .isLessThanOrEqualTo(freeBytes / 2.0);
      double lostWhileAttached = Math.min(1, ops * 3e-6 + input * 1e-7);
      assertThat(plan.dutyCycle() * lostWhileAttached).isLessThan(0.1);
    }
  }

  @Test
  void declinesEvictingCacheWhoseBudgetIsBelowFixedCost() {
    InfoReply info = InfoReply.parse("used_memory:12000000\nmaxmemory:12000000\n");
    assertThat(
            MonitorWindowPlan.of(
                MonitorCostInputs.fromSamples(info, info, 1, true, true), MonitorFailsafe.SERVER))
        .isInstanceOf(MonitorWindowPlan.Decline.class);
  }

  @Test
  void plansLongerWindowsAtLowerLoad() {
    assertThat(MonitorWindowPlan.of(createInputs(2_000, 1e5, 1024 * MIB), MonitorFailsafe.SERVER))
        .isEqualTo(new MonitorWindowPlan.Attach(0.2, 0.8, 32 * MIB));
    MonitorWindowPlan.Attach busyAttach =
        (MonitorWindowPlan.Attach)
            MonitorWindowPlan.of(createInputs(400_000, 2e7, 1024 * MIB), MonitorFailsafe.SERVER);
    assertThat(busyAttach.dutyCycle()).isEqualTo(0.05);
    assertThat(busyAttach.seconds()).isLessThan(0.021);
  }

  @Test
  void declinesHighWriteRateNearMaxmemory() {
    assertThat(MonitorWindowPlan.of(createInputs(5_000, 4e8, 80 * MIB), MonitorFailsafe.SERVER))
        .isInstanceOf(MonitorWindowPlan.Decline.class);
  }

  @ParameterizedTest
  @CsvSource({
    "'', 64",
    "number_of_cached_scripts:1, 256",
    "number_of_functions:1, 256",
    "client_recent_max_input_buffer:2129920, 80",
    "client_recent_max_input_buffer:16809984, 256",
    "'db0_distrib_strings_sizes:16=900,1M=1', 80"
  })
  void requiresMoreFreeMemoryForScriptsAndLargeValues(String infoField, long requiredMib) {
    assertThat(
            MonitorWindowPlan.of(
                parseLoad(infoField, requiredMib * MIB, false), MonitorFailsafe.SERVER))
        .isInstanceOf(MonitorWindowPlan.Attach.class);
    MonitorCostInputs belowMargin = parseLoad(infoField, requiredMib * MIB - 1, false);
    assertThat(MonitorWindowPlan.of(belowMargin, MonitorFailsafe.SERVER))
        .isInstanceOf(MonitorWindowPlan.Decline.class);
    MonitorCostInputs laterInputs =
        parseLoad("", requiredMib * MIB - 1, false).mergePeaks(belowMargin);
    assertThat(MonitorWindowPlan.of(laterInputs, MonitorFailsafe.SERVER))
        .isInstanceOf(MonitorWindowPlan.Decline.class);
  }

  @Test
  void samplesFullCacheOnlyWhileEvicting() {
    assertThat(MonitorWindowPlan.of(parseLoad("", 0, false), MonitorFailsafe.SERVER))
        .isInstanceOf(MonitorWindowPlan.Decline.class);
    assertThat(MonitorWindowPlan.of(parseLoad("", 0, true), MonitorFailsafe.SERVER))
        .isInstanceOfSatisfying(
            MonitorWindowPlan.Attach.class, plan -> assertThat(plan.budgetBytes()).isEqualTo(MIB));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "number_of_cached_scripts:1",
        "client_recent_max_input_buffer:500000",
        "total_system_memory:1001000000"
      })
  void declinesEvictingCacheWithScriptsLargeValuesOrFullHost(String infoField) {
    assertThat(MonitorWindowPlan.of(parseLoad(infoField, 0, true), MonitorFailsafe.SERVER))
        .isInstanceOf(MonitorWindowPlan.Decline.class);
  }

  private static MonitorCostInputs parseLoad(String infoField, long freeBytes, boolean evicting) {
    InfoReply info =
        InfoReply.parse(
            "used_memory:1000000000\nmaxmemory:" + (1_000_000_000 + freeBytes) + "\n" + infoField);
    return MonitorCostInputs.fromSamples(info, info, 1, true, evicting);
  }

  private static MonitorCostInputs createInputs(double ops, double input, long freeBytes) {
    return new MonitorCostInputs(0, 0, 0, freeBytes, 0, 0, false).withMinimumRates(ops, input, 0);
  }
}
