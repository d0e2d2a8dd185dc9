package dev.skewscope.reports.html.view;

import dev.skewscope.model.text.Labelled;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A table that a script makes sortable, searchable and exportable.
 *
 * @param groups the whole deployment's rows, followed by each node's if the node filter applies
 * @param filteredByName whether the page's name filter applies to the first column
 */
public record TableView(
    String id,
    String title,
    String caption,
    List<Column> columns,
    List<Row> rows,
    List<RowGroup> groups,
    boolean filteredByName)
    implements Panel {
  /** What the script does with a column while a filter is set. */
  public enum ColumnRole implements Labelled {
    SUM_COUNT,
    SUM_BYTES,
    /** Compares nodes, so it is hidden while one node is selected. */
    ALL_NODES
  }

  public record Column(String title, boolean numeric, @Nullable ColumnRole role) {
    public @Nullable String findRoleLabel() {
      return role == null ? null : role.getLabel();
    }
  }

  /** {@code node} is null for a row of the whole deployment. */
  public record Row(@Nullable String node, List<Cell> cells) {}

  /** {@code totalCount} is the number of rows of {@code node} before truncation. */
  public record RowGroup(@Nullable String node, int includedCount, int totalCount) {}

  /** Whether it needs a whole row of the page. */
  public boolean isWide() {
    return columns.size() > 4
        || rows.getFirst().cells().stream().anyMatch(cell -> cell.kind() == Cell.Kind.PROSE);
  }
}
