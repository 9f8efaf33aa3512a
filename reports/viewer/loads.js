// How busy an engine, a process or a rank was.
import { formatBounds, formatPercent } from "./format.js";
import { inChunks } from "./jobs.js";
import { subjectOf, valueOf } from "./subjects.js";

/**
 * @param {Stretch} a
 * @param {Stretch} b
 */
export const overlapOf = (a, b) => ({ from: Math.max(a.from, b.from), to: Math.min(a.to, b.to) });

/** @param {Stretch} stretch */
export const lengthOf = ({ from, to }) => Math.max(0, to - from);

/**
 * For each of some groups of places, the time within a stretch that any of its spans covers.
 * @param {{place: Uint32Array}} trace
 * @param {{times: Times, spans: Uint32Array}} sorted spans in order of start
 * @param {Int32Array} groupOfPlace or -1
 * @param {Stretch} stretch
 * @returns {Job<Float64Array>}
 */
export function* coveredBy(
  { place },
  { times: { start, end }, spans },
  groupOfPlace,
  { from, to },
) {
  const covered = new Float64Array(1 + groupOfPlace.reduce((a, b) => Math.max(a, b), -1));
  const reaches = new Float64Array(covered.length).fill(from);
  yield* inChunks(spans.length, (first, last) => {
    for (let i = first; i < last; i++) {
      const group = groupOfPlace[place[spans[i]]];
      const spanEnd = Math.min(end[spans[i]], to);
      if (group < 0 || spanEnd <= reaches[group] || start[spans[i]] >= to) continue;
      covered[group] += spanEnd - Math.max(start[spans[i]], reaches[group]);
      reaches[group] = spanEnd;
    }
  });
  return covered;
}

/**
 * The summary's load of each engine in per cent, by track. Where the evidence allows a range of
 * loads that is too wide for one figure, the text gives both ends.
 * @param {Trace} trace
 */
export function engineLoads(trace) {
  const table = trace.summary.tables.find(({ key }) => key === "engines");
  const loads = (table?.rows ?? []).map((_, row) => {
    const value = (/** @type {string} */ key) =>
      valueOf(trace, /** @type {Table} */ (table), row, key);
    const track = trace.lists.tracks[subjectOf(trace, /** @type {Table} */ (table), row).track];
    const percent = value("busy_percent");
    const [least, greatest] = ["busy_min_ns", "busy_max_ns"].map((key) =>
      value(key) === null
        ? Number(percent ?? NaN)
        : (100 * Number(value(key))) / lengthOf(track.axis),
    );
    const bounds = Number.isNaN(least) ? "unknown" : formatBounds(least, greatest, 0);
    const text = percent === null ? bounds : formatPercent(Number(percent));
    return {
      track,
      row,
      least,
      greatest,
      text,
      isKnown: percent !== null,
      requests: Number(value("requests")),
    };
  });
  return new Map(loads.map((load) => [load.track.number, load]));
}
