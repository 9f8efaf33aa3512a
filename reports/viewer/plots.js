// Quantities over time, reduced to their least and greatest value in each pixel column.
import { formatQuantity } from "./format.js";
import { bisect } from "./order.js";
import { Samples } from "./row.js";

const CHUNK = 64;

/**
 * `least` is NaN where there is no value.
 * @typedef {{least: Float32Array, greatest: Float32Array}} Outline
 *
 * @typedef {object} Plot
 * @property {string} title
 * @property {string} [owner] whose it is, where several have the same title
 * @property {boolean} [isBounded] whether `least` and `greatest` are bounds on one value
 * @property {number} floor
 * @property {number} ceiling
 * @property {(value: number) => string} format
 * @property {(scale: Scale) => Outline} outline
 */

/** So many pixels that are all idle or all busy can be told from their neighbours. */
const PLAIN_PIXELS = 6;
/** Three moving averages of this reach leave about 1% of a ripple that is finer than that. */
const SMOOTHING_REACH = 7;
const SMOOTHING_PASSES = 3;
const MARGIN = SMOOTHING_REACH * SMOOTHING_PASSES;

/** @param {Float32Array} values */
function average(values) {
  const sums = new Float64Array(values.length + 1);
  values.forEach((value, x) => (sums[x + 1] = sums[x] + value));
  for (let x = 0; x < values.length; x++) {
    const [left, right] = [
      Math.max(0, x - SMOOTHING_REACH),
      Math.min(x + SMOOTHING_REACH + 1, values.length),
    ];
    values[x] = (sums[right] - sums[left]) / (right - left);
  }
}

/**
 * Frames that are a few pixels long would beat against the pixels, and draw a sawtooth. So a long
 * stretch that is nowhere plainly idle or plainly busy is averaged.
 * @param {Float32Array} shares
 */
function level(shares) {
  const plainness = (/** @type {number} */ x) =>
    shares[x] < 1e-4 ? -1 : shares[x] > 1 - 1e-4 ? 1 : 0;
  const smooth = (/** @type {number} */ from, /** @type {number} */ to) => {
    for (let pass = 0; to - from > 2 * MARGIN && pass < SMOOTHING_PASSES; pass++)
      average(shares.subarray(from, to));
  };
  let mixedFrom = 0;
  for (let x = 0, end = 1; x < shares.length; x = end++) {
    while (end < shares.length && plainness(end) === plainness(x)) end++;
    if (!plainness(x) || end - x < PLAIN_PIXELS) continue;
    smooth(mixedFrom, x);
    mixedFrom = end;
  }
  smooth(mixedFrom, shares.length);
  return shares;
}

/**
 * The share of each pixel's time that a row covers.
 * @param {import("./row.js").Row} row
 * @param {Scale} scale
 */
function sharesOf(row, { from, to, width }) {
  const marginNs = (2 * MARGIN * (to - from)) / width;
  const samples = new Samples(width + 4 * MARGIN);
  row.sample({ from: from - marginNs, to: to + marginNs, width: width + 4 * MARGIN }, samples);
  for (const { span, left, right } of samples.boxes)
    samples.add(left, right, right - left, 1, span, 0);
  return level(samples.covered).subarray(2 * MARGIN, 2 * MARGIN + width);
}

/**
 * The share of time in which any engine executes.
 * @param {import("./row.js").Row} surely the spans in which one does
 * @param {import("./row.js").Row} possibly those in which one may; the same row, if all is measured
 * @returns {Plot}
 */
export function busyPlot(surely, possibly, title = "") {
  return {
    title,
    isBounded: surely !== possibly,
    floor: 0,
    ceiling: 1,
    format: (share) => `${Math.round(100 * share)}%`,
    outline(scale) {
      const least = sharesOf(surely, scale);
      const greatest =
        surely === possibly
          ? least
          : sharesOf(possibly, scale).map((share, x) => Math.max(share, least[x]));
      return { least, greatest };
    },
  };
}

/**
 * The least and greatest of each CHUNK of values, leaving out gaps.
 * @param {Float32Array} values
 */
function chunkExtremes(values) {
  const lows = new Float32Array(Math.ceil(values.length / CHUNK)).fill(Infinity);
  const highs = new Float32Array(lows.length).fill(-Infinity);
  for (let i = 0; i < values.length; i++) {
    const chunk = Math.floor(i / CHUNK);
    if (values[i] < lows[chunk]) lows[chunk] = values[i];
    if (values[i] > highs[chunk]) highs[chunk] = values[i];
  }
  return { lows, highs };
}

/**
 * @param {Trace["series"][0]} series
 * @returns {Plot}
 */
export function seriesPlot({ name, unit, times, values }) {
  const { lows, highs } = chunkExtremes(values);
  const floor = lows.reduce((a, b) => Math.min(a, b), 0);
  const ceiling = highs.reduce((a, b) => Math.max(a, b), unit === "%" ? 100 : floor);
  return {
    title: name,
    floor,
    ceiling: ceiling > floor ? ceiling : floor + 1,
    format: (value) => formatQuantity(value, unit),
    outline({ from, to, width }) {
      const least = new Float32Array(width);
      const greatest = new Float32Array(width);
      let i = bisect(0, times.length, (point) => times[point] <= from);
      for (let x = 0; x < width; x++) {
        const edge = from + ((x + 1) * (to - from)) / width;
        let low = Infinity;
        let high = -Infinity;
        // A value holds until the next point, so a column begins with the one before it.
        for (i = Math.max(i - 1, 0); i < times.length && times[i] < edge;) {
          const isChunk = i % CHUNK === 0 && i + CHUNK < times.length && times[i + CHUNK] < edge;
          const lowHere = isChunk ? lows[i / CHUNK] : values[i];
          const highHere = isChunk ? highs[i / CHUNK] : values[i];
          if (lowHere < low) low = lowHere;
          if (highHere > high) high = highHere;
          i += isChunk ? CHUNK : 1;
        }
        least[x] = low <= high ? low : NaN;
        greatest[x] = high;
      }
      return { least, greatest };
    },
  };
}

/**
 * The series that have points. With several inputs, each says which it is from.
 * @param {Trace} trace
 */
export function seriesPlots({ series, summary }) {
  const shown = series.filter(({ times }) => times.length);
  const hasOneSource = shown.every(({ source }) => source === shown[0].source);
  return shown.map((own) => ({
    ...seriesPlot(own),
    owner: hasOneSource ? "" : summary.sources[own.source].path,
  }));
}
