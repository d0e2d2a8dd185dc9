// A heatmap of all slots, with their owners below it and a marker on each top slot.

function createHeatmap(plot, controls, chartData, redraw) {
  const { owners, runs, notes } = chartData;
  const layers = chartData.layers.map(unpackLayer);
  const ownerBySlot = unpackOwners(runs);
  let layer = layers[0];
  let selectSlot;

  function goToSlot(slot) {
    if (!(Number.isInteger(slot) && slot >= 0 && slot < SLOT_COUNT)) return;
    slotInput.property('value', slot);
    selectSlot(slot);
  }

  const slotInput = controls.append('input').attr('type', 'number').attr('min', 0).attr('max', SLOT_COUNT - 1)
    .attr('placeholder', 'Go to slot').attr('aria-label', 'Go to slot')
    .on('input', ({ target }) => {
      updateView({ slot: target.value }, 'slots');
      goToSlot(target.valueAsNumber);
    });
  viewEvents.addEventListener('slot', () => goToSlot(Number(view.slot)));
  followNodeFilter(redraw);
  addToggleGroup(controls, 'Color slots by', layers, (selected) => {
    layer = selected;
    redraw();
  });

  const describeSlot = (slot) => [
    `Slot ${slot}${owners.length ? ` · ${owners[ownerBySlot[slot]] ?? 'no owner'}` : ''}`,
    ...layers.map(({ name, format, values, total, ownersWithoutData }) => (!values[slot] && ownersWithoutData.includes(ownerBySlot[slot])
      ? `${name}: not known`
      : `${name}: ${format(values[slot])} (${units.percent(values[slot] / total)} of all)`)),
    ...(notes[slot] ?? []),
  ];

  return () => {
    const rows = plot.node().clientWidth < 600 ? 128 : 64;
    const isVisible = (slot) => !view.node || !owners.length || owners[ownerBySlot[slot]] === view.node;
    const topSlots = layer.topSlots.filter(isVisible);
    const map = plot.append('div').attr('class', 'slot-map');
    const canvas = map.append('canvas').attr('class', 'cells').attr('tabindex', 0)
      .attr('role', 'application').attr('aria-label', 'Slots. The arrow keys move between them.');
    paintSlots(canvas.node(), rows, (slot) => (isVisible(slot) ? layer.getColor(slot) : null));
    selectSlot = enableSlotPointer(map, rows, topSlots, layer.getColor, describeSlot);
    if (owners.length) drawOwners(plot, owners, ownerBySlot, runs);
    drawLegend(plot, layer);

    const buttons = plot.append('ul').attr('class', 'top-slots').selectAll('li').data(topSlots)
      .join('li').append('button').attr('type', 'button')
      .on('pointerenter focus click', (event, slot) => selectSlot(slot))
      .on('pointerleave blur', () => selectSlot(null));
    buttons.append('b').text((slot) => `Slot ${slot} · ${layer.format(layer.values[slot])}`);
    buttons.append('span').attr('class', 'caption').text((slot) => owners[ownerBySlot[slot]]);
    buttons.append('span').text((slot) => notes[slot]?.[0].replace(/ · [^·]*$/, ''));
  };
}

/** Marks the top slots, and follows the pointer and the arrow keys. */
function enableSlotPointer(map, rows, topSlots, getColor, describeSlot) {
  const columns = SLOT_COUNT / rows;
  const getCenter = (slot) => [(Math.floor(slot / rows) + 0.5) / columns, ((slot % rows) + 0.5) / rows];
  const positionMarker = (marker, slot) =>
    marker.style('left', formatCssPercent(getCenter(slot)[0], 1)).style('top', formatCssPercent(getCenter(slot)[1], 1));
  topSlots.forEach((slot) => positionMarker(map.append('i').attr('class', 'slot-marker'), slot).style('background', getColor(slot)));
  const pointer = map.append('i').attr('class', 'slot-marker pointer').attr('hidden', '');
  let current = topSlots[0] ?? 0;

  function getViewportPosition(slot) {
    const box = map.node().getBoundingClientRect();
    return [box.left + getCenter(slot)[0] * box.width, box.top + getCenter(slot)[1] * box.height];
  }

  function selectSlot(slot) {
    pointer.attr('hidden', slot === null ? '' : null);
    if (slot === null) return tooltip.hide();
    current = slot;
    positionMarker(pointer, slot);
    tooltip.show(describeSlot(slot), ...getViewportPosition(slot));
  }

  // A slot is a few pixels wide, so the pointer snaps to a nearby marker.
  function findSlotAtPointer({ clientX, clientY }) {
    const box = map.node().getBoundingClientRect();
    const toCellIndex = (fraction, count) => Math.max(0, Math.min(count - 1, Math.floor(fraction * count)));
    const getDistance = (slot) => Math.hypot(getViewportPosition(slot)[0] - clientX, getViewportPosition(slot)[1] - clientY);
    return d3.least(topSlots.filter((slot) => getDistance(slot) < 9), getDistance)
      ?? toCellIndex((clientX - box.left) / box.width, columns) * rows + toCellIndex((clientY - box.top) / box.height, rows);
  }

  map.select('canvas')
    .on('pointermove pointerdown', (event) => selectSlot(findSlotAtPointer(event)))
    .on('focus', () => selectSlot(current))
    .on('pointerleave blur', (event) => event.pointerType === 'touch' || selectSlot(null))
    .on('keydown', (event) => {
      const step = { ArrowUp: -1, ArrowDown: 1, ArrowLeft: -rows, ArrowRight: rows }[event.key];
      if (!step) return;
      event.preventDefault();
      selectSlot((current + step * (event.shiftKey ? 10 : 1) + SLOT_COUNT) % SLOT_COUNT);
    });
  return selectSlot;
}

function drawLegend(plot, { format, median, scaleMax, topSlots, ownersWithoutData }) {
  const legend = plot.append('p').attr('class', 'heatmap-legend caption');
  legend.append('span').text(`The median slot in use has ${format(median)}. `
    + (topSlots.length ? 'Rings mark the top slots.' : 'No slot is an outlier.')
    + (ownersWithoutData.length ? ' The slots of nodes that were not read are blank.' : ''));
  const colorScale = legend.append('span').attr('class', 'color-scale');
  colorScale.append('span').text('Median');
  colorScale.append('i').style('background', `linear-gradient(to right, ${HEAT_COLORS})`);
  colorScale.append('span').text(format(scaleMax));
}
