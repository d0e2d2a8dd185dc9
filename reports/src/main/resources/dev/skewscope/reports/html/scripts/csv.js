// Downloads table rows as CSV.

/** A leading formula character is written as \xHH, as `skewscope keys` does, so that a cell stays text. */
function escapeFormula(text) {
  return text.replace(/^(\s*)([=+\-@])/, (_, space, sign) => `${space}\\x${sign.charCodeAt(0).toString(16)}`);
}

/** A number is exported unrounded, in bytes or as a count. */
function getExportValue(cell) {
  if (cell.matches('.missing, td.number:not([data-order])')) return '';
  const order = Number(cell.dataset.order);
  return Math.abs(order) < Number.MAX_VALUE ? order : escapeFormula(cell.textContent);
}

function downloadCsv(fileName, rows) {
  const text = d3.csvFormatRows(rows.map((row) => [...row.cells].filter((cell) => !cell.hidden).map(getExportValue)));
  // Without a byte order mark, Excel reads UTF-8 in the system's code page.
  const href = URL.createObjectURL(new Blob(['\ufeff', text, '\n'], { type: 'text/csv' }));
  Object.assign(document.createElement('a'), { href, download: fileName }).click();
  URL.revokeObjectURL(href);
}
