// The trace in the page: its summary and lists, and its spans as parallel arrays.
import {
  BLOCK_LINES,
  BLOCK_SPANS,
  Block,
  RAW_DURATION_UNSIGNED,
  RAW_START_UNSIGNED,
} from "./blocks.js";
import { rounded } from "./columns.js";
import { inChunks } from "./jobs.js";
import { readLists, readSeries } from "./lists.js";
import { readRoutes } from "./routes.js";

const SLICE_MS = 100;
/** Where a recorded value too great for the model is drawn. */
const BEYOND_NS = 2 ** 63;

/** @param {string} part */
function textOf(part) {
  const element = document.getElementById(`data-${part}`);
  if (!element) throw new Error("the file is cut short");
  element.remove();
  return element.textContent ?? "";
}

/**
 * The part of each array that belongs to the block that begins with span `first`.
 * @template {Uint32Array | Float64Array} T
 * @param {T[]} arrays
 * @param {number} first
 */
const blockParts = (arrays, first) =>
  arrays.map((array) => /** @type {T} */ (array.subarray(first, first + BLOCK_SPANS)));

export class Trace {
  constructor() {
    /** @type {string[]} */
    this.names = JSON.parse(textOf("names"));
    /** @type {Summary} */
    this.summary = JSON.parse(textOf("summary"));
    this.lists = readLists(textOf("lists").split("\n"), this.names, this.summary);
    this.series = readSeries(textOf("series").split("\n"), this.summary.series);
    /** @type {import("./routes.js").Route[]} */
    this.routes = readRoutes(this, textOf("routes").split("\n"));
    /** What was captured. Spans may reach outside it. */
    this.extent = { from: 0, to: this.summary.lengthNs };
    this.count = this.summary.spanCount;
    this.style = new Uint32Array(this.count);
    this.place = new Uint32Array(this.count);
    /** @type {Times} */
    this.repaired = { start: new Float64Array(this.count), end: new Float64Array(this.count) };
    /** @type {Times | null} */
    this.recorded = null;
    /** The times that are shown: one of the two above. */
    this.times = this.repaired;
    /** @type {Block[]} */
    this.blocks = [];
  }

  /**
   * Decodes what every view needs, letting the browser breathe now and then.
   * @param {(done: number) => void} onProgress
   */
  async load(onProgress) {
    const lines = textOf("spans").split("\n");
    let sliceStart = performance.now();
    for (let first = 0; first < this.count; first += BLOCK_SPANS) {
      this.addBlock(lines.splice(0, BLOCK_LINES), first);
      if (performance.now() - sliceStart < SLICE_MS) continue;
      onProgress(first / this.count);
      await new Promise((resolve) => setTimeout(resolve));
      sliceStart = performance.now();
    }
  }

  /**
   * @param {string[]} lines
   * @param {number} first
   */
  addBlock(lines, first) {
    const [styles, places] = blockParts([this.style, this.place], first);
    const block = new Block(lines, styles, places, this.lists);
    block.times(blockParts([this.repaired.start, this.repaired.end], first)).forEach(rounded);
    this.blocks.push(block);
  }

  /**
   * @param {boolean} raw whether to give the times as recorded
   * @returns {Job<Times>}
   */
  *timesOf(raw) {
    return raw ? (this.recorded ??= yield* this.decodeRecorded()) : this.repaired;
  }

  /** @returns {Job<Times>} */
  *decodeRecorded() {
    const [start, end] = [new Float64Array(this.count), new Float64Array(this.count)];
    yield* inChunks(this.count, (first, last) => {
      for (let at = first; at < last; at += BLOCK_SPANS)
        this.blocks[at / BLOCK_SPANS].rawTimes(blockParts([start, end], at)).forEach(rounded);
      for (let span = first; span < last; span++) {
        const hasWrapped = end[span] - start[span] < -BEYOND_NS;
        if (this.has(span, RAW_START_UNSIGNED)) start[span] = end[span] = BEYOND_NS;
        else if (hasWrapped || this.has(span, RAW_DURATION_UNSIGNED)) end[span] = BEYOND_NS;
        end[span] = Math.max(start[span], end[span]);
      }
    });
    return { start, end };
  }

  /** @param {number} span */
  has(span, /** @type {number} */ field) {
    return (this.lists.styles.fields[this.style[span]] & field) !== 0;
  }

  /** @param {number} span */
  phaseOf(span) {
    return this.summary.phases[this.lists.styles.phase[this.style[span]]];
  }

  /** @param {number} span */
  qualityOf(span) {
    return this.summary.qualities[this.lists.styles.quality[this.style[span]]];
  }

  /**
   * @param {number} span
   * @param {"name" | "detail" | "reason"} which
   */
  textOf(span, which) {
    return this.names[this.lists.styles[which][this.style[span]]];
  }

  /**
   * The track of the span's work: whose it is.
   * @param {number} span
   */
  trackOf(span) {
    return this.lists.tracks[this.lists.places.track[this.place[span]]];
  }

  /** @param {number} span */
  engineOf(span) {
    const engine = this.lists.places.engine[this.place[span]];
    return engine < 0 ? null : this.lists.tracks[engine];
  }

  /** @param {number} span */
  sourceOf(span) {
    return this.summary.sources[this.lists.places.source[this.place[span]]];
  }

  /** @param {number} span */
  durationOf(span) {
    return this.times.end[span] - this.times.start[span];
  }

  /**
   * The spans whose style is marked in `styles`, in the order of their works.
   * @param {ArrayLike<number>} styles
   * @returns {Job<Uint32Array>}
   */
  *spansWith(styles) {
    const { style, count } = this;
    const spans = new Uint32Array(count);
    let found = 0;
    yield* inChunks(count, (first, end) => {
      let next = found;
      for (let span = first; span < end; span++) if (styles[style[span]]) spans[next++] = span;
      found = next;
    });
    return spans.subarray(0, found);
  }

  /**
   * Marks the styles that have one of some phases.
   * @param {(phase: string) => boolean} wanted
   */
  stylesOfPhase(wanted) {
    const marked = this.summary.phases.map(({ name }) => wanted(name));
    return this.lists.styles.phase.map((phase) => Number(marked[phase]));
  }
}
