// Sorts the spans into lanes, by engine or by context, and the lanes into groups.
import { processTitle } from "./format.js";
import { PHASES, alarmsOf } from "./phases.js";
import { Track } from "./track.js";

/** With more lanes than this, those of objects start out folded away. */
const MANY_LANES = 16;

/**
 * @typedef {object} Lane
 * @property {string} title
 * @property {Group} group
 * @property {Track[]} tracks
 * @property {import("./lists.js").Mark[]} marks
 * @property {boolean} isOpen whether it shows all its tracks, or only the first
 *
 * @typedef {object} Group
 * @property {string} title
 * @property {Lane[]} lanes
 * @property {boolean} isOpen
 * @property {boolean} [isMinor] whether it holds objects rather than work
 * @property {Stretch | null} [extent] once extentOf() has worked it out
 */

/**
 * Orders the spans by lane and phase. Those of key `k` lie from `bounds[k]` to `bounds[k + 1]`.
 * @param {Trace} trace
 * @param {Int32Array} laneOfPlace
 * @param {number} laneCount
 */
function partition(trace, laneOfPlace, laneCount) {
  const { count, place, style } = trace;
  const { phase } = trace.lists.styles;
  const phases = trace.summary.phases.length;
  const bounds = new Uint32Array(laneCount * phases + 2);
  for (let span = 0; span < count; span++)
    bounds[laneOfPlace[place[span]] * phases + phase[style[span]] + 2]++;
  for (let key = 1; key < bounds.length; key++) bounds[key] += bounds[key - 1];
  const spans = new Uint32Array(count);
  for (let span = 0; span < count; span++)
    spans[bounds[laneOfPlace[place[span]] * phases + phase[style[span]] + 1]++] = span;
  return { spans, bounds };
}

/**
 * What lane `number` and its group are called. Engines come first, then contexts.
 * @param {Trace} trace
 * @param {number} number
 */
function describe({ lists, summary }, number) {
  const engine = lists.engines[number];
  if (engine) {
    const input =
      lists.engines.at(-1)?.source !== lists.engines[0].source &&
      summary.sources[engine.source].path;
    const groupTitle = [engine.device || "Engines", input].filter(Boolean).join(" · ");
    return { title: engine.name, key: `device ${groupTitle}`, groupTitle, isMinor: false };
  }
  const { title, process, processNumber, source, kind } =
    lists.contexts[number - lists.engines.length];
  const owner = process ? processTitle(process) : summary.sources[source].path;
  const isMinor = kind === "Object";
  return {
    title,
    key: `${process ? processNumber : `source ${source}`} ${isMinor}`,
    groupTitle: isMinor ? `${owner} · objects` : owner,
    isMinor,
  };
}

/**
 * The stretch from the first start to the last end of a group's spans; null if it has none.
 * @param {Group} group
 */
export function extentOf(group) {
  if (group.extent !== undefined) return group.extent;
  let from = Infinity;
  let to = -Infinity;
  for (const { spans, trace } of group.lanes.flatMap(({ tracks }) => tracks)) {
    const { start, end } = trace.times;
    for (let i = 0; i < spans.length; i++) {
      from = Math.min(from, start[spans[i]]);
      to = Math.max(to, end[spans[i]]);
    }
  }
  return (group.extent = from <= to ? { from, to } : null);
}

export class Lanes {
  /**
   * @param {Trace} trace
   * @param {boolean} byEngine spans with no engine stay on their context's lane even so
   */
  constructor(trace, byEngine) {
    const { engines, contexts, places, marks } = trace.lists;
    this.trace = trace;
    this.laneOfPlace = places.engine.map((engine, place) =>
      byEngine && engine >= 0 ? engine : engines.length + places.context[place],
    );
    /** @type {Map<number, Lane>} */
    this.byNumber = new Map();
    /** @type {Map<string, Group>} */
    this.groups = new Map();
    const laneCount = engines.length + contexts.length;
    const { spans, bounds } = partition(trace, this.laneOfPlace, laneCount);
    const alarms = alarmsOf(trace);
    const { phases } = trace.summary;
    const marked = new Set(marks.map((mark) => engines.length + mark.context));
    for (let number = 0; number < laneCount; number++) {
      const tracks = [];
      for (const phase of Object.keys(PHASES)) {
        const key = number * phases.length + phases.indexOf(phase);
        if (bounds[key] < bounds[key + 1])
          tracks.push(
            new Track(trace, phase, spans.subarray(bounds[key], bounds[key + 1]), alarms),
          );
      }
      if (tracks.length || marked.has(number)) this.add(number, tracks);
    }
    for (const mark of marks) this.ofMark(mark).marks.push(mark);
    if (this.byNumber.size <= MANY_LANES) return;
    for (const group of this.groups.values()) group.isOpen = !group.isMinor;
  }

  /**
   * @param {number} number
   * @param {Track[]} tracks
   */
  add(number, tracks) {
    const { title, key, groupTitle, isMinor } = describe(this.trace, number);
    const group = this.groups.get(key) ?? { title: groupTitle, lanes: [], isOpen: true, isMinor };
    const lane = { title, group, tracks, marks: [], isOpen: false };
    group.lanes.push(lane);
    this.groups.set(key, group);
    this.byNumber.set(number, lane);
  }

  /** @param {Lanes} other the same lanes, made from other times */
  openLike(other) {
    for (const [key, group] of this.groups) group.isOpen = Boolean(other.groups.get(key)?.isOpen);
    for (const [key, lane] of this.byNumber) lane.isOpen = Boolean(other.byNumber.get(key)?.isOpen);
  }

  /** @param {number} span */
  ofSpan(span) {
    return /** @type {Lane} */ (this.byNumber.get(this.laneOfPlace[this.trace.place[span]]));
  }

  /** @param {import("./lists.js").Mark} mark */
  ofMark(mark) {
    return /** @type {Lane} */ (this.byNumber.get(this.trace.lists.engines.length + mark.context));
  }
}
