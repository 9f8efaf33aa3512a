// Decodes the blocks of spans that reports/html_spans.c writes, each column when it is first needed.
import { mapColumns, readColumn } from "./columns.js";

export const BLOCK_SPANS = 16384;

/** The bits of a style's `fields`. */
export const INSTANT = 1 << 0;
export const RAW_START_UNSIGNED = 1 << 1;
export const RAW_DURATION_UNSIGNED = 1 << 2;
export const FIRST_OF_WORK = 1 << 3;
const HAS_PLACE = 1 << 4;
const HAS_START = 1 << 5;
const HAS_DURATION = 1 << 6;
export const HAS_ID = 1 << 7;
export const ID_IS_NAME = 1 << 8;
export const HAS_SUBMITTER = 1 << 9;
export const HAS_WAITER = 1 << 10;
export const HAS_RAW_START = 1 << 11;
export const HAS_RAW_END = 1 << 12;

/** The lines of a block. */
const [STYLES, PLACES, STARTS, DURATIONS, IDS, SUBMITTERS, WAITERS, RAW_STARTS, RAW_ENDS] =
  Array(9).keys();
export const BLOCK_LINES = RAW_ENDS + 1;

/** Fresh memory costs more than the decoding, so the lines of every block are read into these. */
const [firstScratch, secondScratch] = [0, 1].map(() => new Float64Array(BLOCK_SPANS));

/** The columns that its methods return have a number for each of its spans. */
export class Block {
  /**
   * Fills in its part of the spans' styles and places.
   * @param {string[]} lines
   * @param {Uint32Array} styles
   * @param {Uint32Array} places
   * @param {import("./lists.js").Lists} lists
   */
  constructor(lines, styles, places, lists) {
    this.lines = lines;
    this.styles = styles;
    this.places = places;
    this.lists = lists;
    styles.set(readColumn(lines[STYLES], false, firstScratch).low);
    const changes = readColumn(lines[PLACES], false, firstScratch).low;
    const { fields } = lists.styles;
    for (let i = 0, next = 0, place = 0; i < styles.length; i++) {
      if (fields[styles[i]] & HAS_PLACE) place = changes[next++];
      places[i] = place;
    }
  }

  /**
   * The starts and the ends.
   * @param {Float64Array[]} lows where to put the low parts of each
   */
  times(lows = [0, 1].map(() => new Float64Array(this.styles.length))) {
    const { styles, lines } = this;
    const { fields } = this.lists.styles;
    const columns = [
      readColumn(lines[STARTS], true, firstScratch),
      readColumn(lines[DURATIONS], false, secondScratch),
    ];
    return mapColumns(columns, lows, ([steps, durations], [starts, ends]) => {
      for (let i = 0, step = 0, duration = 0, workStart = 0, time = 0; i < styles.length; i++) {
        const has = fields[styles[i]];
        if (has & FIRST_OF_WORK) time = workStart;
        if (has & HAS_START) time += steps[step++];
        if (has & FIRST_OF_WORK) workStart = time;
        starts[i] = time;
        if (has & HAS_DURATION) time += durations[duration++];
        ends[i] = time;
      }
    });
  }

  /**
   * A column that has numbers only for the spans with `field`. The others get 0.
   * @param {number} line
   * @param {number} field
   * @param {(index: number) => number} [chainOf] steps add up along each chain, if there are any
   */
  sparse(line, field, chainOf) {
    const { styles } = this;
    const { fields } = this.lists.styles;
    const column = readColumn(this.lines[line], true, firstScratch);
    return mapColumns([column], [new Float64Array(styles.length)], ([steps], [values]) => {
      const sums = new Map();
      for (let i = 0, next = 0; next < steps.length; i++) {
        if (!(fields[styles[i]] & field)) continue;
        values[i] = steps[next++];
        if (chainOf) sums.set(chainOf(i), (values[i] += sums.get(chainOf(i)) ?? 0));
      }
    })[0];
  }

  ids() {
    return this.sparse(IDS, HAS_ID, (i) => this.lists.places.context[this.places[i]]);
  }

  /** @param {number} field HAS_SUBMITTER or HAS_WAITER */
  links(field) {
    return this.sparse(field === HAS_WAITER ? WAITERS : SUBMITTERS, field, () => 0);
  }

  /** How far the recorded starts and ends lie from those shown. */
  rawSteps() {
    return [this.sparse(RAW_STARTS, HAS_RAW_START), this.sparse(RAW_ENDS, HAS_RAW_END)];
  }
}
