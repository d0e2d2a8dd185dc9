package dev.skewscope.model.stats;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Comparator;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

class TopKTest {
  @Property(seed = "3", tries = 300)
  void retainsDistinctTopItemsInAnyOrder(
      @ForAll List<@IntRange(max = 200) Integer> stream,
      @ForAll @IntRange(min = 1, max = 20) int limit) {
    TopK<Integer> topK = new TopK<>(limit);
    stream.forEach(item -> topK.add(item / 10, item, item));
    List<Integer> sorted = stream.stream().distinct().sorted(Comparator.reverseOrder()).toList();
    assertThat(topK.getItems()).isEqualTo(sorted.subList(0, Math.min(limit, sorted.size())));
    assertThat(topK.getMaxEvictedScore())
        .isEqualTo(sorted.size() > limit ? sorted.get(limit) / 10 : 0);
  }
}
