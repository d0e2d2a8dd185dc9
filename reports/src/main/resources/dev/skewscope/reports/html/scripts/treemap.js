// Patterns as tiles, sized by bytes or by keys and colored by their main type.

const TYPES = ['string', 'hash', 'zset', 'list', 'set', 'stream'];

function createTreemap(plot, controls, patterns, redraw) {
  const metrics = [
    { name: 'Bytes', getValue: (pattern) => pattern.bytes, format: units.bytes },
    { name: 'Keys', getValue: (pattern) => pattern.keys, format: units.count },
  ].map((metric) => ({ ...metric, total: d3.sum(patterns, metric.getValue) }))
    .filter((metric) => metric.total > 0);
  let metric = metrics[0];
  addToggleGroup(controls, 'Size patterns by', metrics, (selected) => {
    metric = selected;
    redraw();
  });

  const getType = ({ type }) => (TYPES.includes(type) ? type : 'other');
  const getColorClass = (type) => `series-${type === 'other' ? 'none' : TYPES.indexOf(type)}`;
  const formatAmount = ({ getValue, format, total }, pattern) =>
    `${format(getValue(pattern))} · ${units.percent(getValue(pattern) / total)}`;

  return () => {
    const area = plot.append('div').attr('class', 'tiles');
    const { clientWidth: width, clientHeight: height } = area.node();
    const root = d3.hierarchy({ children: patterns })
      .sum((pattern) => metric.getValue(pattern) ?? 0).sort((first, second) => second.value - first.value);
    const leaves = d3.treemap().size([width, height])(root).leaves().filter((leaf) => leaf.value > 0);
    const tiles = area.selectAll('div').data(leaves).join('div')
      .attr('class', (leaf) => `tile ${getColorClass(getType(leaf.data))}`)
      .style('left', (leaf) => formatCssPercent(leaf.x0, width))
      .style('top', (leaf) => formatCssPercent(leaf.y0, height))
      .style('width', (leaf) => formatCssPercent(leaf.x1 - leaf.x0, width))
      .style('height', (leaf) => formatCssPercent(leaf.y1 - leaf.y0, height))
      .call(addTooltips, ({ data }) =>
        [data.name, ...metrics.map((metric) => `${metric.name}: ${formatAmount(metric, data)}`), data.type]);
    const selectTilesThatFit = (lines) => tiles.filter((leaf) => leaf.x1 - leaf.x0 > 48 && leaf.y1 - leaf.y0 > 8 + 17 * lines);
    selectTilesThatFit(5).classed('tall', true);
    selectTilesThatFit(1).append('code').text((leaf) => leaf.data.name);
    selectTilesThatFit(2).append('span').text((leaf) =>
      (leaf.x1 - leaf.x0 > 120 ? formatAmount(metric, leaf.data) : metric.format(leaf.value)));
    plot.append('ul').attr('class', 'legend').selectAll('li')
      .data(new Set(leaves.map((leaf) => getType(leaf.data)))).join('li').attr('class', getColorClass).text(String);
  };
}
