// Figures as people read them, the same in every locale.

const TIME_UNITS = ["ns", "µs", "ms", "s"];
const BYTE_UNITS = ["B", "kB", "MB", "GB", "TB", "PB"];

/** @param {number | bigint} count */
export const formatCount = (count) => String(count).replace(/\B(?=(\d{3})+$)/g, ",");

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun, plural = `${noun}s`) {
  return `${formatCount(count)} ${count === 1 ? noun : plural}`;
}

/** @param {string} text */
export const uncapitalised = (text) =>
  text.replace(/^[A-Z](?![A-Z])/, (first) => first.toLowerCase());

/**
 * Three significant digits.
 * @param {number} value
 * @param {string[]} units each a thousand times the one before
 */
function scaled(value, units) {
  let unit = 0;
  for (; Math.abs(value) >= 999.5 && unit + 1 < units.length; unit++) value /= 1000;
  const decimals = unit ? Number(Math.abs(value) < 99.95) + Number(Math.abs(value) < 9.995) : 0;
  return `${decimals ? value.toFixed(decimals) : formatCount(Math.round(value))} ${units[unit]}`;
}

/** @param {number} ns */
export const formatDuration = (ns) => (ns ? scaled(ns, TIME_UNITS) : "0");

/** @param {number} percent */
export const formatPercent = (percent) => `${percent.toFixed(2)}%`;

/**
 * Bounds on a percentage, rounded outwards.
 * @param {number} least
 * @param {number} greatest
 */
export const formatBounds = (least, greatest, decimals = 1) =>
  `${Math.floor(least * 10 ** decimals) / 10 ** decimals}–${Math.ceil(greatest * 10 ** decimals) / 10 ** decimals}%`;

/** @param {number} value */
const formatNumber = (value) =>
  Math.abs(value) >= 1000 ? formatCount(Math.round(value)) : String(Number(value.toPrecision(4)));

/**
 * @param {number} value
 * @param {string} unit
 */
export function formatQuantity(value, unit) {
  if (unit === "B" || unit === "bytes") return scaled(value, BYTE_UNITS);
  return `${formatNumber(value)}${unit === "%" ? "" : " "}${unit}`.trim();
}

/**
 * A time with every digit down to `precisionNs`, in the unit that suits `magnitudeNs`.
 * @param {number} ns
 */
export function formatTime(ns, precisionNs = 1, magnitudeNs = Math.abs(ns)) {
  const unit = Math.min(3, Math.max(0, Math.floor(Math.log10(magnitudeNs) / 3)));
  const decimals = Math.max(0, 3 * unit - Math.floor(Math.log10(precisionNs)));
  const [whole, fraction] = (ns / 1000 ** unit).toFixed(decimals).split(".");
  const digits = fraction ? `.${fraction.replace(/\d{3}(?=\d)/g, "$&\u202f")}` : "";
  return `${whole}${digits} ${TIME_UNITS[unit]}`;
}

/** @type {Record<string, (value: number) => string>} */
const CELL_FORMATS = {
  id: String,
  count: formatCount,
  duration: formatDuration,
  time: (ns) => formatTime(ns, 1000),
  bytes: (bytes) => scaled(bytes, BYTE_UNITS),
  number: formatNumber,
  percent: formatPercent,
  rate: (rate) => `${scaled(rate, BYTE_UNITS)}/s`,
};

/**
 * @param {string} type of the cell's column
 * @param {Value} value
 */
export const formatCell = (type, value, unknown = "–") =>
  typeof value === "number" ? CELL_FORMATS[type](value) : (value ?? unknown);

/** @param {{name: string, pid: number, rank: number}} process */
export function processTitle({ name, pid, rank }) {
  const unsaid = (/** @type {string} */ part) =>
    !new RegExp(`\\b${part}\\b`, "i").test(name) && part;
  const parts = [rank >= 0 && unsaid(`Rank ${rank}`), name, pid >= 0 && unsaid(`pid ${pid}`)];
  return parts.filter(Boolean).join(" · ") || "Unknown process";
}

/** @param {Trace} trace */
export const deviceNoun = ({ summary }) =>
  summary.sources.some(({ mayBeNoGpu }) => mayBeNoGpu) ? "Device" : "GPU";
