// Unpacks per-slot values and paints them.

const SLOT_COUNT = 16384;

/** Translucent at the low end, so that one canvas suits both themes and print. */
const HEAT_COLORS = ['rgba(60,140,220,.14)', 'rgba(60,140,220,.6)', 'rgb(150,80,190)', 'rgb(240,85,20)'];

function unpackLayer({ name, unit, packed, ownersWithoutData }) {
  const values = packed.split(',').map((digits) => (digits ? parseInt(digits, 36) : 0));
  const nonzeroValues = values.filter((value) => value > 0);
  const median = d3.median(nonzeroValues);
  // A log scale around the median keeps a 2x difference visible beside one large outlier.
  const scaleMax = Math.max(d3.max(nonzeroValues), median * 30);
  const heatScale = d3.scaleLog([median / 4, median, median * 6, scaleMax], [0, 0.1, 0.5, 1]).clamp(true);
  const interpolateColor = d3.piecewise(d3.interpolateRgb, HEAT_COLORS);
  const palette = d3.range(64).map((step) => d3.rgb(interpolateColor(step / 63)));
  const total = d3.sum(nonzeroValues);
  const topSlots = d3.sort(
    d3.range(SLOT_COUNT).filter((slot) => values[slot] > Math.max(median * 10, total / 200)),
    (slot) => -values[slot]).slice(0, 5);
  const getColor = (slot) => (values[slot] ? palette[Math.round(heatScale(values[slot]) * 63)] : null);
  return { name, format: units[unit], values, total, median, scaleMax, topSlots, getColor, ownersWithoutData };
}

/** Each slot's index into the owners, or -1. */
function unpackOwners(runs) {
  const owners = new Int32Array(SLOT_COUNT).fill(-1);
  for (let index = 0; index < runs.length; index += 3) owners.fill(runs[index + 2], runs[index], runs[index + 1] + 1);
  return owners;
}

/** Paints one pixel for each slot, column by column. */
function paintSlots(canvas, rows, getColor) {
  const columns = SLOT_COUNT / rows;
  Object.assign(canvas, { width: columns, height: rows });
  const image = new ImageData(columns, rows);
  for (let slot = 0; slot < SLOT_COUNT; slot++) {
    const color = getColor(slot);
    if (!color) continue;
    const pixel = (slot % rows) * columns + Math.floor(slot / rows);
    image.data.set([color.r, color.g, color.b, color.opacity * 255], pixel * 4);
  }
  canvas.getContext('2d').putImageData(image, 0, 0);
}

/** The band under the map, which changes color where the owner changes. */
function drawOwners(plot, names, ownerBySlot, runs) {
  const band = plot.append('div').attr('class', 'owners');
  const palette = [0.2, 0.42].map((opacity) => d3.rgb(125, 140, 160, opacity));
  const colorBySlot = [];
  for (let slot = 0, paletteIndex = 0; slot < SLOT_COUNT; slot++) {
    if (slot && ownerBySlot[slot] !== ownerBySlot[slot - 1]) paletteIndex ^= 1;
    colorBySlot.push(ownerBySlot[slot] < 0 ? d3.rgb(HEAT_COLORS.at(-1)) : palette[paletteIndex]);
  }
  paintSlots(band.append('canvas').node(), 1, (slot) => colorBySlot[slot]);
  const width = plot.node().clientWidth;
  for (let index = 0; index < runs.length; index += 3) {
    const [first, last, owner] = runs.slice(index, index + 3);
    if (((last - first + 1) / SLOT_COUNT) * width < 60) continue;
    band.append('span').text(names[owner]).attr('title', `${names[owner]}: slots ${first}–${last}`)
      .style('left', formatCssPercent(first, SLOT_COUNT)).style('width', formatCssPercent(last - first + 1, SLOT_COUNT));
  }
}
