// A layer is the spans of one phase on one lane. It is packed into rows when it is first shown.
import { inChunks } from "./jobs.js";
import { sortByStart } from "./order.js";
import { Row } from "./row.js";

/** An outlier is one of the few longest spans of a layer, and many times its 99th percentile. */
const OUTLIER_FACTOR = 10;
const MAX_OUTLIERS = 8;
const PERCENTILE_SAMPLES = 1000;

/**
 * Of spans that start together, puts the longer first, so that a call lies above those it made.
 * @param {Uint32Array} spans
 * @param {Float64Array} starts
 * @param {Times} times
 */
function outerFirst(spans, starts, { end }) {
  for (let first = 0, next = 1; first < spans.length; first = next++) {
    let inOrder = true;
    for (; next < spans.length && starts[next] === starts[first]; next++)
      inOrder &&= end[spans[next]] <= end[spans[next - 1]];
    if (!inOrder) spans.subarray(first, next).sort((a, b) => end[b] - end[a] || a - b);
  }
}

/**
 * @param {Uint32Array} spans
 * @param {Uint8Array} rowOf
 * @param {Uint32Array} sizes
 */
function* split(spans, rowOf, sizes) {
  const rows = Array.from(sizes.filter(Boolean), (size) => new Uint32Array(size));
  const filled = new Uint32Array(rows.length);
  yield* inChunks(spans.length, (first, end) => {
    for (let i = first; i < end; i++) rows[rowOf[i]][filled[rowOf[i]]++] = spans[i];
  });
  return rows;
}

export class Layer {
  /**
   * @param {string} key what a link calls it
   * @param {Phase} phase
   * @param {Uint32Array} spans
   * @param {{times: Times, style: Uint32Array, alarms: Uint8Array}} data alarms are by style
   */
  constructor(key, phase, spans, data) {
    this.key = key;
    this.phase = phase;
    this.spans = spans;
    this.data = data;
    /** @type {Row[]} empty until it is packed */
    this.rows = [];
    /** What it was last packed for. */
    this.maxRows = 0;
    /** Whether the last row holds spans that overlap. */
    this.overflows = false;
    /** @type {number[]} */
    this.outliers = [];
    /** @type {{process: import("./lists.js").Track["process"], busyNs: number} | null} if it has one process's part */
    this.share = null;
  }

  /**
   * Puts each span in the first row that is free, or else in the last.
   * @param {number} maxRows at most 256
   * @returns {Job<void>}
   */
  *pack(maxRows) {
    if (maxRows === this.maxRows) return;
    const { times, style, alarms } = this.data;
    // A job may be abandoned, or overtaken by another, so the layer changes only at the end.
    const spans = this.spans.slice();
    const starts = yield* sortByStart(spans, times);
    outerFirst(spans, starts, times);
    const { rowOf, sizes, overflows, outliers } = yield* this.assignRows(spans, starts, maxRows);
    const rows = [];
    for (const row of yield* split(spans, rowOf, sizes))
      yield void rows.push(new Row(times, style, row, alarms));
    outliers.sort((a, b) => this.durationOf(b) - this.durationOf(a)).splice(MAX_OUTLIERS);
    this.spans.set(spans);
    Object.assign(this, { rows, maxRows, overflows, outliers });
  }

  /**
   * @param {Uint32Array} spans
   * @param {Float64Array} starts
   * @param {number} maxRows
   */
  *assignRows(spans, starts, maxRows) {
    const { end } = this.data.times;
    const { hasInstants } = this.phase;
    const rowOf = new Uint8Array(spans.length);
    const sizes = new Uint32Array(maxRows);
    const freeFrom = new Float64Array(maxRows).fill(-Infinity);
    // A layer of one row is an overview, which has no room to mark outliers.
    const outlierNs = maxRows > 1 ? OUTLIER_FACTOR * this.percentile99(spans) : Infinity;
    /** @type {number[]} */
    const outliers = [];
    let overflows = false;
    yield* inChunks(spans.length, (first, last) => {
      for (let i = first; i < last; i++) {
        const spanEnd = end[spans[i]];
        let row = 0;
        if (spanEnd > starts[i] || hasInstants) {
          while (row < maxRows - 1 && freeFrom[row] > starts[i]) row++;
          if (freeFrom[row] > starts[i]) overflows = true;
          // Instants at the same time would hide each other too.
          freeFrom[row] = Math.max(freeFrom[row], spanEnd, starts[i] + 0.5);
        }
        rowOf[i] = row;
        sizes[row]++;
        if (spanEnd - starts[i] > outlierNs) outliers.push(spans[i]);
      }
    });
    return { rowOf, sizes, overflows, outliers };
  }

  /** @param {number} span */
  durationOf(span) {
    return this.data.times.end[span] - this.data.times.start[span];
  }

  /**
   * An estimate from evenly spaced spans; Infinity if there are too few to tell.
   * @param {Uint32Array} spans
   */
  percentile99(spans) {
    const count = Math.min(spans.length, PERCENTILE_SAMPLES);
    if (count < 100) return Infinity;
    const durations = Float64Array.from({ length: count }, (_, i) =>
      this.durationOf(spans[Math.floor((i * spans.length) / count)]),
    );
    return durations.sort()[Math.floor(0.99 * (count - 1))] || Infinity;
  }
}
