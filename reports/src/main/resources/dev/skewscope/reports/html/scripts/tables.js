// Sorting, filtering, totals and paging for a table that is complete without them.

const PAGE_ROW_COUNT = 10;
const SUM_FORMATS = { 'sum-count': units.count, 'sum-bytes': units.bytes };
const collator = new Intl.Collator('en', { numeric: true });

function enableTable(panel) {
  const table = panel.querySelector('table');
  const searchInput = panel.querySelector('input');
  const paging = panel.querySelector('.paging');
  const expandButton = paging.querySelector('button');
  const headers = [...table.tHead.rows[0].cells];
  const rows = [...table.tBodies[0].rows];
  let matchingRows = [];
  let expanded = false;

  function refreshTable() {
    const node = 'nodeFilter' in panel.dataset ? view.node : '';
    const nameQuery = 'nameFilter' in panel.dataset ? view.match : '';
    const [matchesName, matchesSearch] = [nameQuery, searchInput.value].map(createNameMatcher);
    const belongsToNode = (element) => (element.dataset.node ?? '') === node;
    const nodeRows = rows.filter(belongsToNode);
    matchingRows = nodeRows.filter((row) => matchesName(getCellText(row.cells[0]))
      && [...row.cells].some((cell) => matchesSearch(getCellText(cell))));

    // Collapsing a few rows behind a button would save no space.
    const collapsible = matchingRows.length > 2 * PAGE_ROW_COUNT;
    const visibleRows = new Set(collapsible && !expanded ? matchingRows.slice(0, PAGE_ROW_COUNT) : matchingRows);
    const searched = Boolean(nameQuery.trim() || searchInput.value.trim());
    rows.forEach((row) => (row.hidden = !visibleRows.has(row)));
    panel.querySelectorAll('.truncation').forEach((note) => (note.hidden = !belongsToNode(note)));
    renderTotals(table, headers, searched || node ? matchingRows : []);
    for (const header of headers.filter(({ dataset }) => dataset.role === 'all-nodes')) {
      [...table.rows].forEach((row) => (row.cells[header.cellIndex].hidden = Boolean(node)));
    }

    paging.hidden = !collapsible && !searched && !node;
    paging.firstElementChild.textContent = (matchingRows.length
      ? `${visibleRows.size} of ${matchingRows.length} ${searched ? 'matching ' : ''}rows`
      : 'No row matches') + (node && ` on ${node}`);
    expandButton.hidden = !collapsible;
    expandButton.textContent = expanded ? 'Show fewer' : 'Show all';
  }

  searchInput.hidden = rows.length < 2;
  for (const header of rows.length < 2 ? [] : headers) {
    const title = header.textContent;
    d3.select(header).text('').append('button').attr('type', 'button').text(title).on('click', () => {
      table.tBodies[0].append(...sortRows(rows, headers, header));
      refreshTable();
    });
  }
  searchInput.addEventListener('input', refreshTable);
  viewEvents.addEventListener('change', refreshTable);
  expandButton.addEventListener('click', () => {
    expanded = !expanded;
    refreshTable();
    if (!expanded) panel.scrollIntoView({ block: 'nearest' });
  });
  panel.querySelector('.export').addEventListener('click', () =>
    downloadCsv(`${panel.id}.csv`, [table.tHead.rows[0], ...matchingRows]));
  refreshTable();
}

const getCellText = (cell) => cell.textContent;

/** Sorts `rows` in place by the column of `header`, reversing the order if it is already sorted so. */
function sortRows(rows, headers, header) {
  const numeric = header.classList.contains('number');
  const previousOrder = header.getAttribute('aria-sort');
  const descending = previousOrder ? previousOrder === 'ascending' : numeric;
  const getCell = (row) => row.cells[header.cellIndex];
  const isMissing = (row) => getCell(row).matches('.missing, .number:not([data-order])');
  const compareRows = numeric
    ? (first, second) => d3.ascending(+getCell(first).dataset.order, +getCell(second).dataset.order)
    : (first, second) => collator.compare(getCellText(getCell(first)), getCellText(getCell(second)));
  headers.forEach((other) => other.removeAttribute('aria-sort'));
  header.setAttribute('aria-sort', descending ? 'descending' : 'ascending');
  return rows.sort((first, second) =>
    isMissing(first) - isMissing(second) || (descending ? compareRows(second, first) : compareRows(first, second)));
}

/** Shows the sums of `rows` in the footer, or no footer for fewer than two rows. */
function renderTotals(table, headers, rows) {
  table.deleteTFoot();
  if (rows.length < 2 || !headers.some(({ dataset }) => SUM_FORMATS[dataset.role])) return;
  d3.select(table.createTFoot().insertRow()).selectAll('td').data(headers).join('td')
    .attr('class', (header) => header.className)
    .text(({ cellIndex, dataset }) => (cellIndex === 0
      ? `Total of ${rows.length} rows`
      : SUM_FORMATS[dataset.role]?.(d3.sum(rows, (row) => row.cells[cellIndex].dataset.order))));
}
