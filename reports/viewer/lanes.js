// Sorts the spans into lanes, by engine or by context, and the lanes into groups.
import { processTitle } from "./format.js";
import { PHASES, alarmsOf } from "./phases.js";
import { Track } from "./track.js";

/** With more lanes than this, each starts out showing only its first track. */
const MAX_OPEN_LANES = 16;

/**
 * @typedef {object} Lane
 * @property {string} title
 * @property {Group} group
 * @property {Track[]} tracks
 * @property {import("./lists.js").Mark[]} marks
 * @property {boolean} isOpen
 *
 * @typedef {{title: string, lanes: Lane[], isOpen: boolean}} Group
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
  const context = lists.contexts[number - lists.engines.length];
  if (engine)
    return { title: engine.name, key: engine.device, groupTitle: engine.device || "Engines" };
  return {
    title: context.title,
    key: context.process ?? context.source,
    groupTitle: context.process
      ? processTitle(context.process)
      : summary.sources[context.source].path,
  };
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
    /** @type {Map<unknown, Group>} */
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
    for (const lane of this.byNumber.values()) lane.isOpen = this.byNumber.size <= MAX_OPEN_LANES;
  }

  /**
   * @param {number} number
   * @param {Track[]} tracks
   */
  add(number, tracks) {
    const { title, key, groupTitle } = describe(this.trace, number);
    const group = this.groups.get(key) ?? { title: groupTitle, lanes: [], isOpen: true };
    const lane = { title, group, tracks, marks: [], isOpen: true };
    group.lanes.push(lane);
    this.groups.set(key, group);
    this.byNumber.set(number, lane);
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
