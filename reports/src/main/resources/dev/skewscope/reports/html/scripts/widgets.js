// Helpers for all charts. Names reach the page only through text(), never as markup.

const tooltip = {
  element: document.querySelector('.tooltip'),

  /** Shows these lines beside a point of the viewport. */
  show(lines, x, y) {
    d3.select(this.element).attr('hidden', null).selectAll('div').data(lines).join('div').text(String);
    const { width, height } = this.element.getBoundingClientRect();
    const left = x + 14 + width < innerWidth - 16 ? x + 14 : Math.max(8, x - 14 - width);
    const top = y + 14 + height < innerHeight ? y + 14 : Math.max(8, y - 14 - height);
    this.scrollTop = scrollY;
    Object.assign(this.element.style, { left: `${left}px`, top: `${top}px` });
  },

  /** A scroll event arrives a frame late, possibly after a tooltip was shown for the new position. */
  hideIfScrolled() {
    if (scrollY !== this.scrollTop) this.hide();
  },

  hide() {
    this.element.hidden = true;
  },
};

/** Gives each element a tooltip, for the pointer and for the keyboard. */
function addTooltips(selection, getLines) {
  selection
    .attr('tabindex', 0)
    .attr('role', 'img')
    .attr('aria-label', (datum) => getLines(datum).join(', '))
    .on('pointermove', (event, datum) => tooltip.show(getLines(datum), event.clientX, event.clientY))
    .on('focus', (event, datum) => {
      const box = event.currentTarget.getBoundingClientRect();
      tooltip.show(getLines(datum), box.left + box.width / 2, box.top + box.height / 2);
    })
    .on('pointerleave blur', () => tooltip.hide());
}

/** A row of buttons of which one is pressed, initially the first. */
function addToggleGroup(controls, label, options, onSelect) {
  const buttons = controls.append('div').attr('class', 'toggle-group').attr('role', 'group')
    .attr('aria-label', label)
    .selectAll('button').data(options).join('button').attr('type', 'button')
    .text((option) => option.name);
  const setPressed = (selected) => buttons.attr('aria-pressed', (option) => option === selected);
  setPressed(options[0]).on('click', (event, option) => {
    setPressed(option);
    onSelect(option);
  });
}

/** Appends an SVG as wide as the plot, which scales when the page is printed. */
function appendSvg(plot, height) {
  const width = plot.node().clientWidth;
  return { width, svg: plot.append('svg').attr('viewBox', [0, 0, width, height]) };
}

/** Labels at the left, with a grid line for each. */
function drawValueAxis(svg, scale, ticks, format, left, right) {
  svg.append('g').attr('class', 'axis').attr('transform', `translate(${left},0)`)
    .call(d3.axisLeft(scale).tickValues(ticks).tickFormat(format).tickSize(left - right).tickPadding(6));
}

const formatCssPercent = (part, whole) => `${(100 * part) / whole}%`;

/** Calls `redraw` whenever the selected node changes. */
function followNodeFilter(redraw) {
  let drawnNode = view.node;
  viewEvents.addEventListener('change', () => {
    if (drawnNode !== view.node) redraw();
    drawnNode = view.node;
  });
}
