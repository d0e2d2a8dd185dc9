package dev.skewscope.reports.html;

import dev.skewscope.analyzer.findings.SubjectKind;
import dev.skewscope.reports.html.view.Cell;
import dev.skewscope.reports.html.view.Panel;
import dev.skewscope.reports.html.view.TableView;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** Builds a table column by column, from as many items as {@link PageLimits} allows. */
final class TableBuilder<T> {
  private final List<T> items = new ArrayList<>();
  private final List<TableView.Row> rows = new ArrayList<>();
  private final List<TableView.Column> columns = new ArrayList<>();
  private final List<TableView.RowGroup> groups = new ArrayList<>();
  private boolean filteredByName;

  TableBuilder(List<T> items, PageLimits limits) {
    this(items, Map.of(), limits);
  }

  /** {@code itemsByNode} replace {@code items} while the reader has selected that node. */
  TableBuilder(List<T> items, Map<String, List<T>> itemsByNode, PageLimits limits) {
    addRowGroup(null, items, limits.maxRows());
    itemsByNode.forEach((node, nodeItems) ->
        addRowGroup(node, nodeItems, limits.getMaxRowsPerNode(itemsByNode.size())));
  }

  /** A column in which every cell is missing is skipped. */
  TableBuilder<T> addColumn(String title, Function<T, Cell> cellFactory) {
    List<Cell> cells = items.stream().map(cellFactory).toList();
    if (cells.stream().anyMatch(cell -> cell.kind() != Cell.Kind.MISSING)) {
      boolean numeric = cells.stream().anyMatch(cell -> cell.sortValue() != null);
      columns.add(new TableView.Column(title, numeric, null));
      for (int rowIndex = 0; rowIndex < cells.size(); rowIndex++) {
        rows.get(rowIndex).cells().add(cells.get(rowIndex));
      }
    }
    return this;
  }

  TableBuilder<T> addColumnIf(boolean condition, String title, Function<T, Cell> cellFactory) {
    return condition ? addColumn(title, cellFactory) : this;
  }

  /** Adds the key with its finding badge, and its database if any key is outside database 0. */
  TableBuilder<T> addKeyColumns(
      FindingIndex index, Function<T, String> key, ToIntFunction<T> database) {
    return addColumn(
            "Key",
            key.andThen(name -> Cell.ofName(name).withBadge(index.getBadge(SubjectKind.KEY, name))))
        .addColumnIf(
            items.stream().anyMatch(item -> database.applyAsInt(item) != 0),
            "Database",
            item -> Cell.ofIndex(database.applyAsInt(item)))
        .enableNameFilter();
  }

  /** Applies the page's name filter to the first column. */
  TableBuilder<T> enableNameFilter() {
    filteredByName = true;
    return this;
  }

  /** Gives {@code role} to the columns with those titles, unless they were skipped. */
  TableBuilder<T> setRole(TableView.ColumnRole role, String... titles) {
    columns.replaceAll(column ->
        List.of(titles).contains(column.title())
            ? new TableView.Column(column.title(), column.numeric(), role)
            : column);
    return this;
  }

  /** Returns no panel if there are no items. */
  List<Panel> build(String id, String title, String caption) {
    return items.isEmpty()
        ? List.of()
        : List.of(new TableView(id, title, caption, columns, rows, groups, filteredByName));
  }

  private void addRowGroup(@Nullable String node, List<T> groupItems, int maxRows) {
    List<T> includedItems = groupItems.subList(0, Math.min(groupItems.size(), maxRows));
    groups.add(new TableView.RowGroup(node, includedItems.size(), groupItems.size()));
    items.addAll(includedItems);
    includedItems.forEach(_ -> rows.add(new TableView.Row(node, new ArrayList<>())));
  }
}
