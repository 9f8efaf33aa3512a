// When the engines were certainly busy and when they may have been, where a trace leaves that open.
import { accumulate, readColumn, rounded } from "./columns.js";
import { sortByStart } from "./order.js";
import { Row } from "./row.js";

const NS_PER_UNIT = 1000;

/**
 * Stretches of time, indexed like spans. Each one's `place` is the track of its engine.
 * @typedef {{row: Row, place: Uint32Array}} Outline
 * @typedef {{certain: Outline, possible: Outline}} Bounds
 */

/**
 * @param {import("./lists.js").Lists} lists
 * @param {number} which of each engine's two lines
 * @returns {Job<Outline>}
 */
function* readOutline({ tracks, busyOutlines }, which) {
  const engines = tracks
    .filter(({ kind }) => kind === "engine")
    .map(({ number, order }) => ({
      number,
      edges: accumulate(rounded(readColumn(busyOutlines[2 * order + which], false))),
    }));
  const count = engines.reduce((sum, { edges }) => sum + edges.length / 2, 0);
  const times = { start: new Float64Array(count), end: new Float64Array(count) };
  const place = new Uint32Array(count);
  let next = 0;
  for (const { number, edges } of engines)
    for (let i = 0; i < edges.length; i += 2, next++) {
      times.start[next] = NS_PER_UNIT * edges[i];
      times.end[next] = NS_PER_UNIT * edges[i + 1];
      place[next] = number;
    }
  const order = place.map((_, i) => i);
  yield* sortByStart(order, times);
  return { row: new Row(times, place, order, new Uint8Array(tracks.length)), place };
}

/**
 * @param {import("./lists.js").Lists} lists
 * @returns {Job<Bounds | null>} null if every load is known closely enough
 */
export function* boundsOf(lists) {
  if (!lists.busyOutlines.length) return null;
  return { certain: yield* readOutline(lists, 0), possible: yield* readOutline(lists, 1) };
}
