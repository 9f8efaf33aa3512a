// The level-of-detail index of one row of spans: a tree that is read no deeper than a pixel.
//
// Where spans overlap, each shows only what sticks out beyond those before it. So a row is a
// sequence of disjoint pieces, and their sum is the time that it covers.
import { bisect } from "./order.js";

const FAN_OUT_BITS = 3;
const FAN_OUT = 1 << FAN_OUT_BITS;
/** Narrower spans are drawn as a share of a pixel column. */
const BOX_PIXELS = 3;

/** A node's fields: its first and last start, the latest end so far, and what it holds. */
const FIRST = 0;
const LAST = 1;
const REACH = 2;
const COVERED = 3;
const LONGEST = 4;
const LONGEST_NS = 5;
const FLAGGED = 6;
const ALARM = 7;
const NODE = 8;

/** What a row shows at one scale. */
export class Samples {
  /** @param {number} width */
  constructor(width) {
    /** By pixel column: about how many spans, and the share that they cover. */
    this.count = new Uint32Array(width);
    this.covered = new Float32Array(width);
    /** By pixel column: the longest span, or -1, and the most alarming one. */
    this.longest = new Int32Array(width);
    this.longestNs = new Float64Array(width);
    this.flagged = new Int32Array(width);
    this.alarm = new Uint8Array(width);
    /** @type {{span: number, left: number, right: number}[]} the spans that are wide enough */
    this.boxes = [];
  }

  clear() {
    this.count.fill(0);
    this.covered.fill(0);
    this.longestNs.fill(-1);
    this.alarm.fill(0);
    this.boxes = [];
  }

  /**
   * Spreads `covered` pixels of time evenly from `left` to `right`.
   * @param {number} left
   * @param {number} right
   * @param {number} covered
   * @param {number} count
   * @param {number} longest
   * @param {number} longestNs
   */
  add(left, right, covered, count, longest, longestNs) {
    const density = right > left ? covered / (right - left) : 0;
    const lastColumn = this.count.length - 1;
    // What lies exactly on the right edge is still in view.
    const first = left === this.count.length ? lastColumn : Math.floor(left);
    const last = Math.min(Math.max(first, Math.ceil(right) - 1), lastColumn);
    for (let x = Math.max(0, first); x <= last; x++) {
      this.count[x] += count;
      this.covered[x] += density * (Math.min(right, x + 1) - Math.max(left, x));
      if (longestNs <= this.longestNs[x]) continue;
      this.longest[x] = longest;
      this.longestNs[x] = longestNs;
    }
  }

  /**
   * @param {number} at
   * @param {number} span
   * @param {number} alarm
   */
  flag(at, span, alarm) {
    const x = Math.min(Math.max(0, Math.floor(at)), this.alarm.length - 1);
    if (alarm <= this.alarm[x]) return;
    this.alarm[x] = alarm;
    this.flagged[x] = span;
  }
}

/** @param {Float64Array} below */
function levelAbove(below) {
  const level = new Float64Array(Math.ceil(below.length / NODE / FAN_OUT) * NODE);
  for (let child = 0; child < below.length; child += NODE) {
    const node = Math.floor(child / NODE / FAN_OUT) * NODE;
    const isFirst = child === node * FAN_OUT;
    if (isFirst) level[node + FIRST] = below[child + FIRST];
    level[node + LAST] = below[child + LAST];
    level[node + REACH] = below[child + REACH];
    level[node + COVERED] += below[child + COVERED];
    if (isFirst || below[child + LONGEST_NS] > level[node + LONGEST_NS]) {
      level[node + LONGEST] = below[child + LONGEST];
      level[node + LONGEST_NS] = below[child + LONGEST_NS];
    }
    if (below[child + ALARM] > level[node + ALARM]) {
      level[node + FLAGGED] = below[child + FLAGGED];
      level[node + ALARM] = below[child + ALARM];
    }
  }
  return level;
}

export class Row {
  /**
   * @param {Times} times
   * @param {Uint32Array} style by span
   * @param {Uint32Array} spans in order of start
   * @param {Uint8Array} alarms by style: 0, or how much its spans deserve to be noticed
   */
  constructor(times, style, spans, alarms) {
    this.spans = spans;
    this.times = times;
    this.style = style;
    this.alarms = alarms;
    this.levels = [this.leaves()];
    for (let top = this.levels[0]; top.length > NODE;) this.levels.push((top = levelAbove(top)));
  }

  leaves() {
    const { spans, style, alarms } = this;
    const { start, end } = this.times;
    const level = new Float64Array(Math.ceil(spans.length / FAN_OUT) * NODE);
    for (let i = 0, node = 0, reach = -Infinity; i < spans.length; node += NODE) {
      level[node + FIRST] = start[spans[i]];
      level[node + LONGEST_NS] = -1;
      for (const stop = Math.min(i + FAN_OUT, spans.length); i < stop; i++) {
        const span = spans[i];
        if (end[span] > reach) {
          level[node + COVERED] += end[span] - Math.max(start[span], reach);
          reach = end[span];
        }
        if (end[span] - start[span] > level[node + LONGEST_NS]) {
          level[node + LONGEST] = span;
          level[node + LONGEST_NS] = end[span] - start[span];
        }
        if (alarms[style[span]] > level[node + ALARM]) {
          level[node + FLAGGED] = span;
          level[node + ALARM] = alarms[style[span]];
        }
      }
      level[node + LAST] = start[spans[i - 1]];
      level[node + REACH] = reach;
    }
    return level;
  }

  /**
   * @param {Scale} scale
   * @param {Samples} samples
   */
  sample(scale, samples) {
    samples.clear();
    if (this.spans.length) this.sampleNode(this.levels.length - 1, 0, scale, samples);
  }

  /**
   * @param {number} depth
   * @param {number} index
   * @param {Scale} scale
   * @param {Samples} samples
   */
  sampleNode(depth, index, scale, samples) {
    const { from, to, width } = scale;
    const level = this.levels[depth];
    const node = index * NODE;
    const before = index ? level[node - NODE + REACH] : -Infinity;
    const first = level[node + FIRST];
    const left = Math.max(first, before);
    const reach = level[node + REACH];
    const startsInView = level[node + LAST] >= from;
    if (first > to || !(startsInView || (reach > left && reach > from && left < to))) return;
    const perNs = width / (to - from);
    if (
      (reach - left) * perNs <= 1 &&
      (!startsInView || (level[node + LAST] - first) * perNs <= 1)
    ) {
      const covered = level[node + COVERED] * perNs;
      const x = ((covered ? left : first) - from) * perNs;
      const right = covered ? (reach - from) * perNs : x;
      const size = FAN_OUT << (FAN_OUT_BITS * depth);
      const count = Math.min(size, this.spans.length - index * size);
      samples.add(x, right, covered, count, level[node + LONGEST], level[node + LONGEST_NS]);
      if (level[node + ALARM]) samples.flag(x, level[node + FLAGGED], level[node + ALARM]);
    } else if (depth) {
      const stop = Math.min((index + 1) * FAN_OUT, this.levels[depth - 1].length / NODE);
      for (let child = index * FAN_OUT; child < stop; child++)
        this.sampleNode(depth - 1, child, scale, samples);
    } else {
      this.sampleLeaf(index, before, scale, samples);
    }
  }

  /**
   * @param {number} index
   * @param {number} reach the latest end before the leaf
   * @param {Scale} scale
   * @param {Samples} samples
   */
  sampleLeaf(index, reach, { from, to, width }, samples) {
    const { start, end } = this.times;
    const perNs = width / (to - from);
    for (let i = index * FAN_OUT; i < Math.min((index + 1) * FAN_OUT, this.spans.length); i++) {
      const span = this.spans[i];
      const isHidden = end[span] <= reach;
      const left = ((isHidden ? start[span] : Math.max(start[span], reach)) - from) * perNs;
      const right = isHidden ? left : (end[span] - from) * perNs;
      reach = Math.max(reach, end[span]);
      if (right < 0 || left > width) continue;

      if (right - left >= BOX_PIXELS)
        samples.boxes.push({ span, left: Math.max(left, 0), right: Math.min(right, width) });
      else samples.add(left, right, right - left, 1, span, end[span] - start[span]);
      if (this.alarms[this.style[span]]) samples.flag(left, span, this.alarms[this.style[span]]);
    }
  }

  /**
   * The position of the first span that starts at or after `time`.
   * @param {number} time
   */
  seek(time) {
    return bisect(0, this.spans.length, (i) => this.times.start[this.spans[i]] < time);
  }

  /**
   * The position of `span`, or -1.
   * @param {number} span
   */
  find(span) {
    const { start } = this.times;
    for (let i = this.seek(start[span]); start[this.spans[i]] === start[span]; i++)
      if (this.spans[i] === span) return i;
    return -1;
  }

  /**
   * The first `limit` spans that touch a stretch of time.
   * @param {Stretch} stretch
   * @param {number} limit
   */
  touching({ from, to }, limit) {
    const [leaves] = this.levels;
    const leaf = bisect(0, leaves.length / NODE, (i) => leaves[i * NODE + REACH] < from);
    const found = [];
    for (let i = leaf * FAN_OUT; this.times.start[this.spans[i]] <= to && found.length < limit; i++)
      if (this.times.end[this.spans[i]] >= from) found.push(this.spans[i]);
    return found;
  }
}
