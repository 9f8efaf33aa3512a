// Sorts the spans into lanes, by engine, by context or by rank, and the lanes into groups.
import { formatPercent, processTitle } from "./format.js";
import { finish, inChunks } from "./jobs.js";
import { Layer } from "./layer.js";
import { hasEngines } from "./lists.js";
import { coveredBy, engineLoads, lengthOf } from "./loads.js";
import { alarmsOf } from "./qualities.js";
import { odditiesOf } from "./ranks.js";

/** With more lanes than this, those of objects start out folded away. */
const MANY_LANES = 16;
/** With this many ranks, the page opens on a row for each; so many CPUs start out folded away. */
const MANY_ALIKE = 8;

/**
 * @typedef {object} Lane
 * @property {string} key what a link calls it
 * @property {string} title
 * @property {Group} group
 * @property {Layer[]} layers
 * @property {import("./lists.js").Mark[]} marks
 * @property {Track | null} track null for a rank
 * @property {number} indent how many tracks it hangs under
 * @property {string} load or empty
 * @property {{name: string, excessNs: number, difference: number} | null} [oddity] of a rank
 * @property {Layer[]} [shares] an engine's `execute` layer by process, once it is asked for
 *
 * @typedef {object} Group
 * @property {string} key
 * @property {string} title
 * @property {Lane[]} lanes
 * @property {boolean} startsOpen
 *
 * @typedef {import("./lists.js").Track} Track
 * @typedef {import("./scene.js").Scene} Scene
 */

/** @param {Trace} trace */
const rankCount = ({ lists }) =>
  hasEngines(lists) ? lists.processes.filter(({ rank }) => rank >= 0).length : 0;

/** @param {Trace} trace */
export const viewsOf = (trace) => [
  "engines",
  "contexts",
  ...(rankCount(trace) > 1 ? ["ranks"] : []),
];

/** @param {Trace} trace */
export const firstView = (trace) => (rankCount(trace) >= MANY_ALIKE ? "ranks" : "engines");

/** @param {number} track */
export const keyOfTrack = (track) => `t${track}`;

/** @param {number} process */
export const keyOfProcess = (process) => `p${process}`;

/**
 * Orders the spans by lane and phase. Those of key `k` lie from `bounds[k]` to `bounds[k + 1]`.
 * @param {Trace} trace
 * @param {Int32Array} laneOfPlace
 * @param {number} laneCount
 */
function* partition(trace, laneOfPlace, laneCount) {
  const { count, place, style } = trace;
  const { phase } = trace.lists.styles;
  const phases = trace.summary.phases.length;
  const bounds = new Uint32Array(laneCount * phases + 2);
  yield* inChunks(count, (first, end) => {
    for (let span = first; span < end; span++)
      bounds[laneOfPlace[place[span]] * phases + phase[style[span]] + 2]++;
  });
  for (let key = 1; key < bounds.length; key++) bounds[key] += bounds[key - 1];
  const spans = new Uint32Array(count);
  yield* inChunks(count, (first, end) => {
    for (let span = first; span < end; span++)
      spans[bounds[laneOfPlace[place[span]] * phases + phase[style[span]] + 1]++] = span;
  });
  return { spans, bounds };
}

/**
 * Engines, then what else belongs to no process, then the rest, with each track's children after it.
 * @param {Track[]} tracks
 */
function* inOrder(tracks) {
  const rank = (/** @type {Track} */ { kind, process }) =>
    kind === "engine" ? 0 : process ? 2 : 1;
  /** @type {Map<number, Track[]>} */
  const children = new Map();
  for (const track of [...tracks].sort(
    (a, b) => rank(b) - rank(a) || b.order - a.order || b.number - a.number,
  ))
    if (!children.get(track.parent)?.push(track)) children.set(track.parent, [track]);
  const pending = (children.get(-1) ?? []).map((track) => ({ track, root: track, indent: 0 }));
  for (let next; (next = pending.pop());) {
    yield next;
    for (const track of children.get(next.track.number) ?? [])
      pending.push({ track, root: next.root, indent: next.indent + 1 });
  }
}

/**
 * The group of a track with no parent. Those with the same `identity` are one.
 * @param {Trace} trace
 * @param {Track} track
 */
function describeGroup({ summary }, { number, kind, noun, process, device, source }) {
  const { path } = summary.sources[source];
  const isMinor = kind === "object";
  if (process) {
    const key = isMinor ? `o${process.number}` : keyOfProcess(process.number);
    return {
      key,
      identity: key,
      title: `${processTitle(process)}${isMinor ? " · objects" : ""}`,
      isMinor,
    };
  }
  const parts = [
    (kind !== "engine" || !device) && `${noun}s`,
    device,
    summary.hasUnrelatedClocks && path,
  ];
  const title = parts.filter(Boolean).join(" · ");
  return { key: `g${number}`, identity: title, title, isMinor };
}

export class Lanes {
  /**
   * It has no lanes until build() has run.
   * @param {Scene} scene
   * @param {string} view
   */
  constructor(scene, view) {
    const { trace } = scene;
    const { tracks, places } = trace.lists;
    this.scene = scene;
    this.view = view;
    /** A lane's number is its track's, or for a rank comes after those of the tracks. */
    this.laneOfTrack = Int32Array.from(tracks, ({ number, process }) =>
      view === "ranks" && process && process.rank >= 0 ? tracks.length + process.number : number,
    );
    this.laneOfPlace = places.track.map((track, place) => {
      const isOwn =
        view === "contexts" || places.engine[place] < 0 || this.laneOfTrack[track] !== track;
      return isOwn ? this.laneOfTrack[track] : places.engine[place];
    });
    this.data = { times: scene.times, style: trace.style, alarms: alarmsOf(trace) };
    /** @type {Map<number, Lane>} */
    this.byNumber = new Map();
    /** @type {Group[]} */
    this.groups = [];
  }

  /** @returns {Job<Lanes>} */
  *build() {
    const { trace } = this.scene;
    const { tracks, processes, marks } = trace.lists;
    const { phases } = trace.summary;
    const { spans, bounds } = yield* partition(
      trace,
      this.laneOfPlace,
      tracks.length + processes.length,
    );
    const order = [...phases.keys()].sort((a, b) => phases[a].depth - phases[b].depth);
    const layersOf = (/** @type {number} */ number, /** @type {string} */ key) =>
      order.flatMap((phase) => {
        const at = number * phases.length + phase;
        if (bounds[at] === bounds[at + 1]) return [];
        const own = spans.subarray(bounds[at], bounds[at + 1]);
        return new Layer(`${key}-${phases[phase].name}`, phases[phase], own, this.data);
      });
    const marked = new Set(marks.map(({ track }) => this.laneOfTrack[track]));
    if (this.view === "ranks") yield* this.addRanks(layersOf, marked);
    this.addTracks(layersOf, marked);
    for (const mark of marks) this.ofMark(mark).marks.push(mark);
    return this;
  }

  /**
   * @param {(number: number, key: string) => Layer[]} layersOf
   * @param {Set<number>} marked the lanes that have marks
   */
  addTracks(layersOf, marked) {
    const { trace } = this.scene;
    const loads = engineLoads(trace);
    /** @type {Map<string, Group & {isMinor: boolean}>} */
    const groups = new Map();
    for (const { track, root, indent } of inOrder(trace.lists.tracks)) {
      const key = keyOfTrack(track.number);
      const layers = layersOf(track.number, key);
      const isIdleEngine = this.view === "engines" && loads.has(track.number);
      if (!layers.length && !marked.has(track.number) && !isIdleEngine) continue;
      const { identity, ...described } = describeGroup(trace, root);
      const group = groups.get(identity) ?? { ...described, lanes: [], startsOpen: true };
      const load = loads.get(track.number)?.text ?? "";
      const lane = { key, title: track.title, group, layers, marks: [], track, indent, load };
      group.lanes.push(lane);
      groups.set(identity, group);
      this.byNumber.set(track.number, lane);
    }
    for (const group of groups.values()) {
      const hasManyCpus = group.lanes[0].track?.kind === "cpu" && group.lanes.length > MANY_ALIKE;
      group.startsOpen = !hasManyCpus && !(group.isMinor && this.byNumber.size > MANY_LANES);
      this.groups.push(group);
    }
  }

  /**
   * @param {(number: number, key: string) => Layer[]} layersOf
   * @param {Set<number>} marked the lanes that have marks
   */
  *addRanks(layersOf, marked) {
    const { trace, colours, executing } = this.scene;
    const { tracks, processes } = trace.lists;
    const busy = yield* coveredBy(trace, executing, this.laneOfPlace, trace.extent);
    const axes = new Map(tracks.map(({ process, axis }) => [process, axis]));
    /** @type {Group} */
    const group = { key: "r", title: "Ranks", lanes: [], startsOpen: true };
    for (const process of processes
      .filter(({ rank }) => rank >= 0)
      .sort((a, b) => a.rank - b.rank)) {
      const [number, key] = [tracks.length + process.number, `r${process.number}`];
      const load = formatPercent(
        (100 * (busy[number] ?? 0)) / (lengthOf(axes.get(process) ?? trace.extent) || 1),
      );
      const layers = layersOf(number, key);
      if (!layers.length && !marked.has(number)) continue;
      const lane = {
        key,
        title: `Rank ${process.rank}`,
        group,
        layers,
        marks: [],
        track: null,
        indent: 0,
        load,
      };
      group.lanes.push(lane);
      this.byNumber.set(number, lane);
    }
    (yield* odditiesOf(colours, group.lanes)).forEach(
      (oddity, i) => (group.lanes[i].oddity = oddity),
    );
    this.groups.push(group);
  }

  /**
   * An engine's work as a layer for each process, the busiest first.
   * @param {Lane} lane
   * @param {Layer} whole its `execute` layer
   */
  sharesOf(lane, whole) {
    if (lane.shares) return lane.shares;
    const { trace, executing } = this.scene;
    const { places, tracks, processes } = trace.lists;
    const ownerOfPlace = places.track.map((track, place) =>
      places.engine[place] === lane.track?.number
        ? (tracks[track].process?.number ?? processes.length)
        : -1,
    );
    const busy = finish(coveredBy(trace, executing, ownerOfPlace, trace.extent));
    /** @type {number[][]} */
    const owned = [];
    for (const span of whole.spans) (owned[ownerOfPlace[trace.place[span]]] ??= []).push(span);
    lane.shares = owned.flatMap((spans, owner) => {
      const layer = new Layer(
        `${whole.key}-${owner}`,
        whole.phase,
        Uint32Array.from(spans),
        this.data,
      );
      layer.share = { process: processes[owner] ?? null, busyNs: busy[owner] };
      return layer;
    });
    return lane.shares.sort((a, b) => Number(b.share?.busyNs) - Number(a.share?.busyNs));
  }

  /** @param {number} span */
  ofSpan(span) {
    return /** @type {Lane} */ (this.byNumber.get(this.laneOfPlace[this.scene.trace.place[span]]));
  }

  /** @param {import("./lists.js").Mark} mark */
  ofMark(mark) {
    return /** @type {Lane} */ (this.byNumber.get(this.laneOfTrack[mark.track]));
  }

  /**
   * The lanes of a track or a process; none if this view has none.
   * @param {string} key
   */
  ofKey(key) {
    const { length } = this.scene.trace.lists.tracks;
    const number = Number(key.slice(1));
    const lane = this.byNumber.get(key === keyOfTrack(number) ? number : length + number);
    return lane
      ? [lane]
      : [...this.byNumber.values()].filter(
          ({ track }) => track?.process && key === keyOfProcess(track.process.number),
        );
  }
}
