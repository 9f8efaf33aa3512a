// Quantities over time, reduced to their least and greatest value in each pixel column.
import { formatQuantity } from "./format.js";
import { bisect, sortByStart } from "./order.js";
import { Row, Samples } from "./row.js";

const CHUNK = 64;

/**
 * `least` is NaN where there is no value.
 * @typedef {{least: Float32Array, greatest: Float32Array}} Outline
 *
 * @typedef {object} Plot
 * @property {string} title
 * @property {number} floor
 * @property {number} ceiling
 * @property {(value: number) => string} format
 * @property {(scale: Scale) => Outline} outline
 */

/**
 * The share of time in which any engine executes; null if none ever does.
 * @param {Trace} trace
 * @returns {Plot | null}
 */
export function busyPlot(trace) {
  const spans = trace.spansWith(trace.stylesOfPhase((phase) => phase === "execute"));
  if (!spans.length) return null;
  sortByStart(spans, trace.times);
  const row = new Row(trace, spans, new Uint8Array(trace.lists.styles.count));
  return {
    title: "GPU busy",
    floor: 0,
    ceiling: 1,
    format: (share) => `${Math.round(100 * share)}%`,
    outline(scale) {
      const samples = new Samples(scale.width);
      row.sample(scale, samples);
      for (const { span, left, right } of samples.boxes)
        samples.add(left, right, right - left, 1, span, 0);
      return { least: samples.covered, greatest: samples.covered };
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
