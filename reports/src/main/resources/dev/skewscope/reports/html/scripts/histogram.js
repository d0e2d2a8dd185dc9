// A histogram of key sizes, with one bucket for each power of two.

function createHistogram(plot, controls, keysByPower) {
  const usedPowers = Object.keys(keysByPower).map(Number);
  const powers = d3.range(Math.min(5, d3.min(usedPowers)), Math.max(14, d3.max(usedPowers) + 1));
  const total = d3.sum(Object.values(keysByPower));
  const formatCompact = d3.format('.2~s');

  return () => {
    const [height, left, bottom] = [310, 38, 286];
    const { svg, width } = appendSvg(plot, height);
    const x = d3.scaleLinear([powers[0], powers.at(-1) + 1], [left, width - 16]);
    const decades = Math.max(1, Math.ceil(Math.log10(d3.max(Object.values(keysByPower)))));
    const y = d3.scaleLog([0.5, 10 ** decades], [bottom, 16]);
    const step = x(1) - x(0);
    drawValueAxis(svg, y, d3.range(decades + 1).map((decade) => 10 ** decade), formatCompact, left, width);
    svg.append('g').attr('class', 'axis').attr('transform', `translate(0,${bottom})`).call(
      d3.axisBottom(x).tickFormat((power) => units.bytes(2 ** power))
        .tickValues([...powers, powers.at(-1) + 1].filter((power) => power % Math.ceil(52 / step) === 0)));

    const columns = svg.append('g').selectAll('g').data(usedPowers).join('g');
    columns.append('rect').attr('class', 'column').attr('rx', 2)
      .attr('x', (power) => x(power) + 1).attr('width', Math.max(1, step - 2))
      .attr('y', (power) => y(keysByPower[power])).attr('height', (power) => bottom - y(keysByPower[power]))
      .call(addTooltips, (power) => [
        `${units.bytes(2 ** power)} up to ${units.bytes(2 ** (power + 1))}`,
        `Keys: ${units.count(keysByPower[power])} (${units.percent(keysByPower[power] / total)})`,
      ]);
    columns.filter((power) => formatCompact(keysByPower[power]).length * 6 < step).append('text')
      .attr('class', 'column-label').attr('aria-hidden', true)
      .attr('x', (power) => x(power + 0.5)).attr('y', (power) => y(keysByPower[power]) - 4)
      .text((power) => formatCompact(keysByPower[power]));
  };
}
