package dev.skewscope.analyzer.deployment;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** An item of one node's list, with the address of that node's primary. */
record NodeItem<T>(String node, T item) {
  static <T> long sum(List<NodeItem<T>> group, ToLongFunction<T> metric) {
    long total = 0;
    for (NodeItem<T> nodeItem : group) {
      total += metric.applyAsLong(nodeItem.item);
    }
    return total;
  }

  /** Groups the items by {@code identity}, in encounter order. */
  static <T, K> Map<K, List<NodeItem<T>>> groupBy(
      Stream<NodeItem<T>> items, Function<NodeItem<T>, K> identity) {
    return items.collect(Collectors.groupingBy(identity, LinkedHashMap::new, Collectors.toList()));
  }
}
