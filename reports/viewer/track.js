// A track is the spans of one phase on one lane. It is packed into rows when it is first shown.
import { sortByStart } from "./order.js";
import { PHASES } from "./phases.js";
import { Row } from "./row.js";

/** An outlier is one of the few longest spans of a track, and many times its 99th percentile. */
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

export class Track {
  /**
   * @param {Trace} trace
   * @param {string} phase
   * @param {Uint32Array} spans
   * @param {Uint8Array} alarms by style
   */
  constructor(trace, phase, spans, alarms) {
    this.trace = trace;
    this.phase = phase;
    this.spans = spans;
    this.alarms = alarms;
    /** @type {Row[]} empty until it is packed */
    this.rows = [];
    /** Whether the last row holds spans that overlap. */
    this.overflows = false;
    /** Whether the reader has asked for more rows. */
    this.isTall = false;
    /** @type {number[]} */
    this.outliers = [];
  }

  /**
   * Puts each span in the first row that is free, or else in the last.
   * @param {number} maxRows at most 256
   */
  pack(maxRows) {
    const { spans, trace } = this;
    const { end } = trace.times;
    const starts = sortByStart(spans, trace.times);
    outerFirst(spans, starts, trace.times);
    const rowOf = new Uint8Array(spans.length);
    const sizes = new Uint32Array(maxRows);
    const freeFrom = new Float64Array(maxRows).fill(-Infinity);
    const outlierNs = OUTLIER_FACTOR * this.percentile99();
    const outliers = [];
    const { hasInstants } = PHASES[this.phase];
    this.overflows = false;
    for (let i = 0; i < spans.length; i++) {
      const spanEnd = end[spans[i]];
      let row = 0;
      if (spanEnd > starts[i] || hasInstants) {
        while (row < maxRows - 1 && freeFrom[row] > starts[i]) row++;
        if (freeFrom[row] > starts[i]) this.overflows = true;
        // Instants at the same time would hide each other too.
        freeFrom[row] = Math.max(freeFrom[row], spanEnd, starts[i] + 0.5);
      }
      rowOf[i] = row;
      sizes[row]++;
      if (spanEnd - starts[i] > outlierNs) outliers.push(spans[i]);
    }
    this.rows = this.split(rowOf, sizes).map((row) => new Row(trace, row, this.alarms));
    this.outliers = outliers
      .sort((a, b) => trace.durationOf(b) - trace.durationOf(a))
      .slice(0, MAX_OUTLIERS);
  }

  /**
   * @param {Uint8Array} rowOf
   * @param {Uint32Array} sizes
   */
  split(rowOf, sizes) {
    const rows = Array.from(sizes.filter(Boolean), (size) => new Uint32Array(size));
    const filled = new Uint32Array(rows.length);
    for (let i = 0; i < rowOf.length; i++) rows[rowOf[i]][filled[rowOf[i]]++] = this.spans[i];
    return rows;
  }

  /** An estimate from evenly spaced spans; Infinity if there are too few to tell. */
  percentile99() {
    const count = Math.min(this.spans.length, PERCENTILE_SAMPLES);
    if (count < 100) return Infinity;
    const durations = Float64Array.from({ length: count }, (_, i) =>
      this.trace.durationOf(this.spans[Math.floor((i * this.spans.length) / count)]),
    );
    return durations.sort()[Math.floor(0.99 * (count - 1))] || Infinity;
  }
}
