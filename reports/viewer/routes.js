// Reads the routes that reports/html_routes.c writes: a critical path, with its steps or frames.
import { readColumn, readList, rounded } from "./columns.js";
import { bisect } from "./order.js";

const [HEAD, PARTS, PIECES, CYCLES, ROUTE_LINES] = Array(5).keys();

/**
 * The pieces of a path, in time order. A part is -1 in a gap, and a span where none shows the piece.
 * @typedef {Times & {part: Int32Array, span: Int32Array}} Pieces
 * @typedef {{cause: string, subject: string, isBlamed: boolean}} Part
 */

export class Route {
  /**
   * @param {Trace} trace
   * @param {string[]} lines
   */
  constructor(trace, lines) {
    const [unit, track, from] = lines[HEAD].split(" ");
    const [cause, subject, isBlamed] = readList(lines[PARTS], 3);
    const [start, lengths, number, lateNs, part] = readList(lines[CYCLES], 5);
    this.trace = trace;
    /** "frame", "step" or "cycle". */
    this.unit = unit;
    /** With a display, the path is that of its late frames; with none, of the whole run. */
    this.display = trace.lists.tracks[Number(track)] ?? null;
    this.from = Number(from);
    /** @type {Part[]} */
    this.parts = Array.from(cause, (_, i) => ({
      cause: trace.names[cause[i]],
      subject: trace.names[subject[i]],
      isBlamed: isBlamed[i] > 0,
    }));
    /** In time order. The part of a late one is its cause. */
    this.cycles = {
      count: start.length,
      start,
      end: lengths.map((length, i) => start[i] + length),
      lengths,
      number,
      lateNs,
      part,
    };
    /** The places of the late ones among them. */
    this.late = Uint32Array.from(lateNs.keys()).filter((cycle) => lateNs[cycle] > 0);
    this.pieceLine = lines[PIECES];
    /** @type {Pieces | null} */
    this.decoded = null;
  }

  /** They are decoded when the path is first drawn. */
  get pieces() {
    if (this.decoded) return this.decoded;
    const numbers = rounded(readColumn(this.pieceLine, true));
    const count = numbers.length / 3;
    const [start, end] = [new Float64Array(count), new Float64Array(count)];
    const [part, span] = [new Int32Array(count), new Int32Array(count)];
    const lastSpans = [0, 0];
    for (let i = 0, time = this.from; i < count; i++) {
      const shown = (lastSpans[numbers[3 * i] & 1] += numbers[3 * i + 1]);
      part[i] = numbers[3 * i] >> 1;
      span[i] = shown;
      start[i] = time;
      end[i] = time = (shown < 0 ? time : this.trace.repaired.end[shown]) + numbers[3 * i + 2];
    }
    return (this.decoded = { start, end, part, span });
  }

  /**
   * The first cycle that ends after `time`.
   * @param {number} time
   */
  cycleFrom(time) {
    return bisect(0, this.cycles.count, (i) => this.cycles.end[i] <= time);
  }

  /**
   * The first piece that ends after `time`.
   * @param {number} time
   */
  pieceFrom(time) {
    const { end } = this.pieces;
    return bisect(0, end.length, (i) => end[i] <= time);
  }

  /** @param {number} cycle */
  extentOf(cycle) {
    return { from: this.cycles.start[cycle], to: this.cycles.end[cycle] };
  }
}

/**
 * @param {Trace} trace
 * @param {string[]} lines
 */
export const readRoutes = (trace, lines) =>
  Array.from(
    { length: Math.floor(lines.length / ROUTE_LINES) },
    (_, i) => new Route(trace, lines.slice(i * ROUTE_LINES, (i + 1) * ROUTE_LINES)),
  );

/**
 * The routes whose cycles are shown: each display that had a late frame, or else the one with the
 * most frames, or else the steps.
 * @param {Trace} trace
 */
export function pacedRoutes({ routes }) {
  const repeating = routes.filter(({ cycles }) => cycles.count > 1);
  const displays = repeating
    .filter(({ display }) => display)
    .sort((a, b) => b.late.length - a.late.length || b.cycles.count - a.cycles.count);
  return displays.length ? displays.filter(({ late }, i) => !i || late.length) : repeating;
}
