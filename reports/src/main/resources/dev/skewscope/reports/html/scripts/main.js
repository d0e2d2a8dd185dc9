// The entry point. A chart adds its controls once, and returns the function that draws it.

function mountChart(figure) {
  const createChart = { heatmap: createHeatmap, treemap: createTreemap, histogram: createHistogram, lines: createLineChart }[figure.dataset.chart];
  const plot = d3.select(figure).select('.plot');
  const draw = createChart(plot, d3.select(figure).select('.controls'), JSON.parse(figure.dataset.values), redraw);
  let width;

  function redraw() {
    width = plot.node().clientWidth;
    plot.node().replaceChildren();
    draw();
  }

  redraw();
  // A chart that a filter hides has no width.
  const redrawIfResized = () => [0, width].includes(plot.node().clientWidth) || redraw();
  addEventListener('resize', redrawIfResized);
  viewEvents.addEventListener('change', redrawIfResized);
}

document.documentElement.classList.add('js-enabled');
enableThemeSwitch();

document.querySelectorAll('.command').forEach(enableCopy);
document.querySelectorAll('.table').forEach(enableTable);
document.querySelectorAll('[data-chart]').forEach(mountChart);
document.querySelectorAll('.filters').forEach(enableFilters);
enableFragmentLinks();
addEventListener('scroll', () => tooltip.hideIfScrolled());
addEventListener('touchmove', () => tooltip.hide());
addEventListener('keydown', (event) => event.key === 'Escape' && tooltip.hide());
