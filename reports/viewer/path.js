// The path that is drawn, and the part of it that stands out. state.path says what it is drawn for:
// "verdict.2" and "critical_path.0" are rows of those tables, and "late.1.40" is a late cycle of a
// route. With no numbers, "critical_path" is the whole path and "late" that of every late frame.
import { Row } from "./row.js";
import { valueOf } from "./subjects.js";

/**
 * @typedef {import("./routes.js").Route} Route
 * @typedef {import("./routes.js").Part} Part
 * @typedef {(part: Part, span: number) => boolean} IsOwn
 * @typedef {{all: Row, own: Row}} PieceRows
 */

const NO_ALARMS = new Uint8Array(1);

/**
 * A straggler and engines that take turns are no part of a path. Their lines stand on work that is.
 * @param {Trace} trace
 * @param {Table} table
 * @param {number} row
 * @returns {IsOwn}
 */
function partOfRow(trace, table, row) {
  const [cause, subject, rank] = ["cause", "subject", "rank"].map((key) =>
    valueOf(trace, table, row, key),
  );
  if (cause === "serialised") return (part) => part.cause === "gpu-work";
  if (cause !== "straggler")
    return (part) => part.isBlamed && part.cause === cause && part.subject === subject;
  const isNamed = trace.routes.some(({ parts }) => parts.some((part) => part.subject === subject));
  return (part, span) =>
    (isNamed ? part.subject === subject : part.cause === "cpu-work" || part.cause === "unknown") &&
    (rank === null || span < 0 || trace.trackOf(span).process?.rank === rank);
}

/**
 * @param {Trace} trace
 * @param {string} key as state.path has it
 * @returns {{routes: Route[], isOwn: IsOwn} | null}
 */
function choiceOf(trace, key) {
  const [what, first, second] = key.split(".");
  const ofRun = trace.routes.filter(({ display }) => !display);
  const ofFrames = trace.routes.filter(({ display, late }) => display && late.length);
  if (key === "critical_path") return { routes: ofRun, isOwn: () => false };
  if (key === "late") return { routes: ofFrames, isOwn: (part) => part.isBlamed };
  if (what === "late") {
    const route = trace.routes[Number(first)];
    const blamed = route?.parts[route.cycles.part[Number(second)]];
    return blamed ? { routes: [route], isOwn: (part) => part === blamed } : null;
  }
  const table = trace.summary.tables.find((other) => other.key === what);
  if (!table?.rows[Number(first)] || !/^(verdict|critical_path)$/.test(what)) return null;
  return {
    routes: what === "verdict" && ofFrames.length ? ofFrames : ofRun,
    isOwn: partOfRow(trace, table, Number(first)),
  };
}

/**
 * The span of the longest piece that stands out in a stretch, or -1.
 * @param {Trace} trace
 * @param {string} key
 * @param {Stretch} stretch
 */
export function blamedSpanIn(trace, key, stretch) {
  const choice = choiceOf(trace, key);
  let [blamed, longestNs] = [-1, 0];
  for (const route of choice?.routes ?? []) {
    const { start, end, part, span } = route.pieces;
    for (let piece = route.pieceFrom(stretch.from); start[piece] < stretch.to; piece++) {
      const ns = end[piece] - start[piece];
      if (
        ns > longestNs &&
        span[piece] >= 0 &&
        choice?.isOwn(route.parts[part[piece]], span[piece])
      )
        [blamed, longestNs] = [span[piece], ns];
    }
  }
  return blamed;
}

/**
 * A thread's lane is on the path as a whole, and any other only in the layer of the piece's span.
 * @param {import("./lanes.js").Lane} lane
 * @param {Phase} phase
 */
export const keyOfLayer = ({ key, track }, phase) =>
  track?.kind === "thread" ? key : `${key}-${phase.name}`;

export class Path {
  /**
   * @param {Route} route
   * @param {IsOwn} isOwn
   */
  constructor(route, isOwn) {
    const { part, span } = route.pieces;
    this.route = route;
    /** By piece: whether it stands out. */
    this.own = new Uint8Array(part.length);
    /** A row asks for these, to look up alarms. */
    this.styles = new Uint32Array(part.length);
    const pieces = [];
    for (let piece = 0; piece < part.length; piece++) {
      if (part[piece] < 0) continue;
      this.own[piece] = Number(isOwn(route.parts[part[piece]], span[piece]));
      pieces.push(piece);
    }
    this.whole = this.rowsOf(pieces);
    /** @type {Map<import("./lanes.js").Lanes, Map<string, PieceRows>>} */
    this.byLanes = new Map();
  }

  /**
   * @param {number[]} pieces
   * @returns {PieceRows}
   */
  rowsOf(pieces) {
    const every = Uint32Array.from(pieces);
    const [all, own] = [every, every.filter((piece) => this.own[piece])].map(
      (some) => new Row(this.route.pieces, this.styles, some, NO_ALARMS),
    );
    return { all, own };
  }

  /**
   * The pieces on each layer, by keyOfLayer(). A thread that runs on a CPU is on both their lanes.
   * @param {import("./lanes.js").Lanes} lanes
   */
  on(lanes) {
    const known = this.byLanes.get(lanes);
    if (known) return known;
    const { trace, pieces } = this.route;
    /** @type {Map<string, number[]>} */
    const lists = new Map();
    /** @type {Map<number, number[][]>} by place and phase */
    const targets = new Map();
    const listsOf = (/** @type {number} */ span) => {
      const thread = lanes.byNumber.get(trace.trackOf(span).number);
      const own = [lanes.ofSpan(span), ...(thread?.track?.kind === "thread" ? [thread] : [])];
      const keys = new Set(own.map((lane) => keyOfLayer(lane, trace.phaseOf(span))));
      return Array.from(keys, (key) => lists.get(key) ?? lists.set(key, []).get(key) ?? []);
    };
    pieces.span.forEach((span, piece) => {
      if (span < 0) return;
      const { phase } = trace.lists.styles;
      const kind = trace.place[span] * trace.summary.phases.length + phase[trace.style[span]];
      if (!targets.has(kind)) targets.set(kind, listsOf(span));
      for (const list of targets.get(kind) ?? []) list.push(piece);
    });
    const rows = new Map(Array.from(lists, ([key, list]) => [key, this.rowsOf(list)]));
    this.byLanes.set(lanes, rows);
    return rows;
  }
}

/**
 * One path, or one for each display; none if `key` names nothing.
 * @param {Trace} trace
 * @param {string} key
 */
export function pathsOf(trace, key) {
  const choice = choiceOf(trace, key);
  return choice?.routes.map((route) => new Path(route, choice.isOwn)) ?? [];
}
