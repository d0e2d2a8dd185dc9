package dev.skewscope.collectors.aggregate.traffic;

import dev.skewscope.model.redis.CommandId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;

/** For each command, the number of calls and the sum of one value. */
final class CommandCounts {
  record Row(String command, long count, long sum) {}

  private String[] names = {};
  private long[] counts = {};
  private long[] sums = {};

  void add(CommandId command, long amount) {
    int id = command.id();
    if (id >= counts.length) {
      names = Arrays.copyOf(names, id + 1);
      counts = Arrays.copyOf(counts, id + 1);
      sums = Arrays.copyOf(sums, id + 1);
    }
    if (counts[id]++ == 0) {
      names[id] = command.name();
    }
    sums[id] += amount;
  }

  /** {@code id} must belong to a command that was added. */
  String getName(int id) {
    return names[id];
  }

  /** Descending by {@code order}, with ties ordered by name. */
  List<Row> buildRows(Comparator<Row> order) {
    List<Row> rows = new ArrayList<>();
    for (int id = 0; id < counts.length; id++) {
      if (counts[id] > 0) {
        rows.add(new Row(names[id], counts[id], sums[id]));
      }
    }
    rows.sort(order.reversed().thenComparing(Row::command));
    return rows;
  }
}
