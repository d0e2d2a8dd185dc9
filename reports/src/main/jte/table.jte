@import dev.skewscope.reports.html.view.*
@import dev.skewscope.model.text.UnitFormat
@param TableView table
<div id="${table.id()}" class="panel table${table.isWide() ? " wide" : ""}" data-node-filter="${table.groups().size() > 1}" data-name-filter="${table.filteredByName()}">
  <header>
    <h3 id="${table.id()}-name">${table.title()}</h3>
    <p class="caption">
      ${DisplayFormat.formatText(table.caption())}
      @for(TableView.RowGroup group : table.groups())
        @if(group.totalCount() > group.includedCount())
          <span class="truncation" data-node="${group.node()}" hidden="${group.node() != null}">This page has the first ${UnitFormat.formatCount(group.includedCount())} of ${UnitFormat.formatCount(group.totalCount())}.</span>
        @endif
      @endfor
    </p>
  </header>
  <p class="table-controls requires-js">
    <input type="search" placeholder="Search" aria-label="Search ${table.title()}">
    <button class="export" type="button" aria-label="Download ${table.title()} as CSV">CSV</button>
  </p>
  <div class="scroll-container" role="region" aria-labelledby="${table.id()}-name" tabindex="0">
    <table>
      <thead><tr>
        @for(TableView.Column column : table.columns())
          <th scope="col" class="${column.numeric() ? "number" : null}" data-role="${column.findRoleLabel()}">${column.title()}</th>
        @endfor
      </tr></thead>
      <tbody>
        @for(TableView.Row row : table.rows())
          <tr data-node="${row.node()}" hidden="${row.node() != null}">@for(int index = 0; index < row.cells().size(); index++)@template.cell(cell = row.cells().get(index), column = table.columns().get(index))@endfor</tr>
        @endfor
      </tbody>
    </table>
  </div>
  <p class="paging requires-js"><span class="caption" role="status"></span> <button type="button"></button></p>
</div>
