// Histograms of the durations behind the rows of a table, on one logarithmic scale.
import { INSTANT } from "./blocks.js";
import { el } from "./dom.js";
import { counted, formatDuration } from "./format.js";

/** Two bins to each doubling, from 1 ns to 2^64. */
const BINS = 130;
const HEIGHT = 16;
const WIDTH = 160;

/**
 * For each table that has histograms: the spans of a row are those of the same phase that share
 * this key with the span that the row leads to.
 * @type {Record<string, ((trace: Trace, span: number) => number) | undefined>}
 */
const KEYS = {
  commands: ({ lists, style }, span) => lists.styles.name[style[span]],
  calls: ({ lists, style }, span) => lists.styles.name[style[span]],
  contexts: ({ lists, place }, span) => lists.places.track[place[span]],
  phases: ({ lists, place }, span) => lists.places.engine[place[span]] + 1,
};

/**
 * @param {Trace} trace
 * @param {(trace: Trace, span: number) => number} keyOf
 * @param {number[]} leads the span that each row leads to, or -1
 */
function countDurations(trace, keyOf, leads) {
  const { start, end } = trace.repaired;
  const { phase, fields } = trace.lists.styles;
  const { style, count } = trace;
  const phases = trace.summary.phases.length;
  const slotOf = (/** @type {number} */ span) => keyOf(trace, span) * phases + phase[style[span]];
  const slots = leads.map((span) => (span < 0 ? -1 : slotOf(span)));
  const rowOfSlot = new Int32Array(Math.max(0, ...slots) + 1).fill(-1);
  slots.forEach((slot, row) => (rowOfSlot[slot] = row));
  const counts = new Uint32Array(leads.length * BINS);
  for (let span = 0; span < count; span++) {
    const slot = slotOf(span);
    if (slot >= rowOfSlot.length || rowOfSlot[slot] < 0 || fields[style[span]] & INSTANT) continue;
    if (end[span] > start[span])
      counts[rowOfSlot[slot] * BINS + Math.floor(2 * Math.log2(end[span] - start[span]))]++;
  }
  return counts;
}

/**
 * @param {Uint32Array} counts
 * @param {number} firstBin
 */
function histogram(counts, firstBin) {
  const most = Math.max(...counts);
  const bars = Array.from(counts, (count, i) => {
    const bar = el("i");
    if (!count) return bar;
    const [low, high] = [0, 1].map((edge) => formatDuration(2 ** ((firstBin + i + edge) / 2)));
    bar.title = `${low} to ${high}: ${counted(count, "span")}`;
    bar.style.height = `${Math.max(2, (HEIGHT * count) / most)}px`;
    return bar;
  });
  const element = el("span", { className: "histogram" }, ...bars);
  element.style.width = `${WIDTH}px`;
  return element;
}

/**
 * A column of histograms for a table; null if it can have none.
 * @param {Trace} trace
 * @param {Table} table
 * @param {number[]} leads
 */
export function histogramColumn(trace, table, leads) {
  const keyOf = KEYS[table.key];
  if (!keyOf) return null;
  const counts = countDurations(trace, keyOf, leads);
  let [first, end] = [BINS, 0];
  counts.forEach((count, i) => {
    if (count) [first, end] = [Math.min(first, i % BINS), Math.max(end, (i % BINS) + 1)];
  });
  if (!end) return null;
  return {
    title: `${formatDuration(2 ** (first / 2))} to ${formatDuration(2 ** (end / 2))}, log scale`,
    cell: (/** @type {number} */ row) =>
      histogram(counts.subarray(row * BINS + first, row * BINS + end), first),
  };
}
