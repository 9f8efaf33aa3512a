// Decodes the blocks of spans that reports/html_spans.c writes, each column when it is first needed.
import { mapColumns, readColumn } from "./columns.js";

export const BLOCK_SPANS = 16384;

/** The bits of a style's `fields`. */
export const INSTANT = 1 << 0;
export const RAW_START_UNSIGNED = 1 << 1;
export const RAW_DURATION_UNSIGNED = 1 << 2;
export const FIRST_OF_WORK = 1 << 3;
const HAS_PLACE = 1 << 4;
export const HAS_ID = 1 << 5;
export const ID_IS_NAME = 1 << 6;
const START_STEP = 1 << 7;
const START_FROM_PEER = 1 << 8;
const END_STEP = 1 << 9;
const END_FROM_PEER = 1 << 10;
const RAW_START_STEP = 1 << 11;
const RAW_START_FROM_PEER = 1 << 12;
const RAW_END_STEP = 1 << 13;
const RAW_END_FROM_PEER = 1 << 14;
/** From here up there is a bit for each kind of edge that leads to the work. */
const EDGE_KINDS_SHIFT = 15;
/** A span with any of these is not shown as it was recorded. */
export const CHANGED = RAW_START_STEP | RAW_START_FROM_PEER | RAW_END_STEP | RAW_END_FROM_PEER;

/** The lines of a block. */
const [STYLES, PLACES, IDS, ARGUMENTS, EDGES, ORIGINS, STARTS, ENDS, RAW_STARTS, RAW_ENDS] =
  Array(10).keys();
export const BLOCK_LINES = RAW_ENDS + 1;

/** The low bits of an edge's number. The rest is its step. */
const [IS_INFERRED, HAS_MORE, IS_DOWNWARDS, EDGE_FLAGS] = [1, 2, 4, 8];

/** @typedef {{from: Uint32Array, to: Uint32Array, kind: Uint8Array, isInferred: Uint8Array}} Edges */

/** A span's peer is the last one of its phase, and a phase is a byte. */
const PEERS = 256;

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

  /** A column's worth of zeros. */
  zeros() {
    return new Float64Array(this.styles.length);
  }

  /**
   * The starts and the ends.
   * @param {Float64Array[]} lows where to put the low parts of each
   */
  times(lows = [this.zeros(), this.zeros()]) {
    const { styles, lines } = this;
    const { fields, phase } = this.lists.styles;
    const steps = [
      readColumn(lines[STARTS], true, firstScratch),
      readColumn(lines[ENDS], true, secondScratch),
    ];
    return mapColumns(steps, lows, ([startSteps, endSteps], [starts, ends]) => {
      const peerEnds = new Float64Array(PEERS);
      for (let i = 0, nextStart = 0, nextEnd = 0, workStart = 0, time = 0; i < styles.length; i++) {
        const has = fields[styles[i]];
        const peer = phase[styles[i]];
        if (has & FIRST_OF_WORK) time = workStart;
        if (has & START_FROM_PEER) time = peerEnds[peer];
        if (has & START_STEP) time += startSteps[nextStart++];
        if (has & FIRST_OF_WORK) workStart = time;
        starts[i] = time;
        if (has & END_FROM_PEER) time = peerEnds[peer];
        if (has & END_STEP) time += endSteps[nextEnd++];
        ends[i] = peerEnds[peer] = time;
      }
    });
  }

  /**
   * The starts and the ends as recorded. An end wraps around as a signed 64-bit number does.
   * @param {Float64Array[]} lows
   */
  rawTimes(lows = [this.zeros(), this.zeros()]) {
    const { styles } = this;
    const { fields, phase } = this.lists.styles;
    const kinds = [
      { line: RAW_STARTS, hasStep: RAW_START_STEP, fromPeer: RAW_START_FROM_PEER },
      { line: RAW_ENDS, hasStep: RAW_END_STEP, fromPeer: RAW_END_FROM_PEER },
    ];
    return this.times(lows).map((shown, kind) => {
      const { line, hasStep, fromPeer } = kinds[kind];
      const inputs = [shown, readColumn(this.lines[line], true, firstScratch)];
      return mapColumns(inputs, [shown.low], ([usual, steps], [times]) => {
        const peers = new Float64Array(PEERS);
        for (let i = 0, next = 0; i < styles.length; i++) {
          const has = fields[styles[i]];
          const base = has & fromPeer ? peers[phase[styles[i]]] : usual[i];
          times[i] = peers[phase[styles[i]]] = has & hasStep ? base + steps[next++] : base;
        }
      })[0];
    });
  }

  /** The id of each work that has one. Ids count up on each track. */
  ids() {
    const { styles, places, lists } = this;
    const column = readColumn(this.lines[IDS], true, firstScratch);
    return mapColumns([column], [this.zeros()], ([steps], [ids]) => {
      const sums = new Map();
      for (let i = 0, next = 0; i < styles.length; i++) {
        if (!(lists.styles.fields[styles[i]] & HAS_ID)) continue;
        const track = lists.places.track[places[i]];
        sums.set(track, (ids[i] = (sums.get(track) ?? 0) + steps[next++]));
      }
    })[0];
  }

  /** The values that no style holds, and where among them each work's begin. */
  ownArguments() {
    const { styles, lists } = this;
    const { previous, key, isOwn } = lists.arguments;
    const column = readColumn(this.lines[ARGUMENTS], true);
    const firsts = new Uint32Array(styles.length);
    const [values] = mapColumns([column], [column.low], ([steps], [sums]) => {
      const lastByKey = new Map();
      for (let i = 0, next = 0; i < styles.length; i++) {
        firsts[i] = next;
        for (let at = lists.styles.arguments[styles[i]]; isOwn[at]; at = previous[at], next++)
          lastByKey.set(key[at], (sums[next] = (lastByKey.get(key[at]) ?? 0) + steps[next]));
      }
    });
    return { values, firsts };
  }

  /** The least and the greatest work from which an edge leads into the block; none if none does. */
  origins() {
    return readColumn(this.lines[ORIGINS], false).low;
  }

  /**
   * The edges that lead to its works. An edge is about as long as the last of its kind.
   * @param {number} first the number of its first span
   * @returns {Edges}
   */
  edges(first) {
    const { styles, lists } = this;
    const numbers = readColumn(this.lines[EDGES], false).low;
    const [from, to] = [0, 1].map(() => new Uint32Array(numbers.length));
    const [kind, isInferred] = [0, 1].map(() => new Uint8Array(numbers.length));
    const lengths = new Float64Array(32 - EDGE_KINDS_SHIFT);
    for (let i = 0, next = 0; i < styles.length; i++) {
      for (let kinds = lists.styles.fields[styles[i]] >>> EDGE_KINDS_SHIFT; kinds; next++) {
        const flags = numbers[next] % EDGE_FLAGS;
        const step = (numbers[next] - flags) / EDGE_FLAGS;
        kind[next] = 31 - Math.clz32(kinds & -kinds);
        lengths[kind[next]] += flags & IS_DOWNWARDS ? -step : step;
        to[next] = first + i;
        from[next] = first + i - lengths[kind[next]];
        isInferred[next] = flags & IS_INFERRED;
        if (!(flags & HAS_MORE)) kinds &= kinds - 1;
      }
    }
    return { from, to, kind, isInferred };
  }
}
