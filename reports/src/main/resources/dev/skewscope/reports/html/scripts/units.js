// Quantities for axes and slots, written as the rest of the page writes them.

const formatDecimal = (value, limit) => d3.format(Math.abs(value) < limit ? ',.1~f' : ',.0f')(value);

const units = {
  count: (value) => formatDecimal(value, 10),
  hundredthsOfOps: (value) => `${formatDecimal(value / 100, 10)} ops/s`,
  percent: (share) => (share > 0 && share < 0.0005 ? '<0.1%' : `${formatDecimal(share * 100, 10)}%`),
  micros: (value) => `${formatDecimal(value / 1000, 10)} ms`,
  elapsed: (millis) => `${formatDecimal(millis / 1000, 100)} s`,
  date: d3.utcFormat('%Y-%m-%d %H:%M UTC'),
  dayOrTime: (date) => d3.utcFormat(d3.utcDay(date) < date ? '%H:%M' : '%b %-d')(date),
  bytes(value) {
    const names = ['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB'];
    let step = 0;
    for (; value >= 1023.5 && step < names.length - 1; step++) value /= 1024;
    return `${formatDecimal(value, step ? 100 : 0)} ${names[step]}`;
  },
};
