// A time series chart. Each line has its own dash pattern as well as its own color.

const DASHES = [null, '7 3', '2 3', '10 3 2 3', '4 4', '14 4'];

function createLineChart(plot, controls, [xUnit, yUnit, series]) {
  const points = series.flatMap((line) => line.points);
  const times = d3.sort(new Set(points.map(([time]) => time)));
  const maxValue = Math.max(1, d3.max(points, ([, value]) => value));
  // Ticks of bytes are round in KiB, MiB or GiB.
  const unit = yUnit === 'bytes' ? 1024 ** Math.floor(Math.log2(maxValue) / 10) : 1;
  const niceScale = d3.scaleLinear([0, maxValue / unit], [0, 1]).nice(4);
  const applyLineStyle = (path) => path.attr('class', (line) => `line series-${series.indexOf(line)}`)
    .attr('stroke-dasharray', (line) => DASHES[series.indexOf(line)]);

  return () => {
    const [height, left, bottom] = [230, 58, 206];
    const { svg, width } = appendSvg(plot, height);
    const isDateAxis = xUnit === 'date';
    const x = (isDateAxis ? d3.scaleUtc : d3.scaleLinear)(d3.extent(points, ([time]) => time), [left, width - 14]);
    const y = d3.scaleLinear([0, niceScale.domain()[1] * unit], [bottom, 8]);
    drawValueAxis(svg, y, niceScale.ticks(4).map((tick) => tick * unit), units[yUnit], left, width - 14);
    svg.attr('role', 'application')
      .attr('aria-label', `Lines for ${series.map((line) => line.name).join(', ')}. The arrow keys move in time.`)
      .append('g').attr('class', 'axis').attr('transform', `translate(0,${bottom})`)
      .call(d3.axisBottom(x).ticks(width / 110).tickFormat(isDateAxis ? units.dayOrTime : units.elapsed));
    const buildPath = d3.line(([time]) => x(time), ([, value]) => y(value));
    svg.append('g').selectAll('path').data(series).join('path').call(applyLineStyle)
      .attr('d', (line) => buildPath(line.points));

    const cursor = svg.append('line').attr('class', 'cursor').attr('y1', 8).attr('y2', bottom)
      .attr('visibility', 'hidden');
    let timeIndex = times.length - 1;

    function showValues(index) {
      timeIndex = Math.max(0, Math.min(times.length - 1, index));
      const time = times[timeIndex];
      cursor.attr('x1', x(time)).attr('x2', x(time)).attr('visibility', null);
      const valueLabels = series.map(({ name, points: linePoints }) =>
        `${name}: ${units[yUnit](d3.least(linePoints, ([pointTime]) => Math.abs(pointTime - time))[1])}`);
      const box = svg.node().getBoundingClientRect();
      tooltip.show([units[xUnit](time), ...valueLabels], box.left + x(time), box.top + box.height / 3);
    }

    svg.attr('tabindex', 0)
      .on('pointermove pointerdown', (event) => showValues(d3.bisectCenter(times, +x.invert(d3.pointer(event)[0]))))
      .on('focus', () => showValues(timeIndex))
      .on('keydown', (event) => {
        const step = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity }[event.key];
        if (!step) return;
        event.preventDefault();
        showValues(timeIndex + step);
      })
      .on('pointerleave blur', (event) => {
        if (event.pointerType === 'touch') return;
        cursor.attr('visibility', 'hidden');
        tooltip.hide();
      });

    const entries = plot.append('ul').attr('class', 'legend').selectAll('li').data(series).join('li');
    entries.append('svg').attr('aria-hidden', true).append('path').attr('d', 'M0 5h26').call(applyLineStyle);
    entries.append('span').text((line) => line.name);
  };
}
