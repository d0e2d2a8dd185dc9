package dev.skewscope.cli.process;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class GcTriggerTest {
  private static final int MIB = 1 << 20;

  private final GcTrigger trigger = new GcTrigger();

  @Test
  void boundsHeapUnderGarbage() {
    System.gc();
    long before = GcTrigger.getUsedBytes();
    byte[][] recent = new byte[16][];
    for (int index = 0; index < 400; index++) {
      recent[index % recent.length] = new byte[MIB];
      trigger.collectIfGrown();
      assertThat(GcTrigger.getUsedBytes()).isLessThan(2 * before + 96L * MIB);
    }
  }

  @Test
  void collectsRarelyWhileLiveSetGrows() {
    long before = getGcCount();
    List<byte[]> retained = new ArrayList<>();
    while (retained.size() < 400) {
      retained.add(new byte[MIB]);
      trigger.collectIfGrown();
    }
    assertThat(getGcCount() - before).isLessThan(20);
  }

  private static long getGcCount() {
    return ManagementFactory.getGarbageCollectorMXBeans().stream()
        .mapToLong(GarbageCollectorMXBean::getCollectionCount)
        .sum();
  }
}
