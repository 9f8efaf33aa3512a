// What is looked up for single spans: their work, its id, and their exact times.
import {
  BLOCK_SPANS,
  FIRST_OF_WORK,
  HAS_ID,
  ID_IS_NAME,
  RAW_DURATION_UNSIGNED,
  RAW_START_UNSIGNED,
} from "./blocks.js";
import { exact } from "./columns.js";
import { abridged, shortNames } from "./names.js";

const KEPT_ID_BLOCKS = 64;
const TITLE_WIDTH = 56;

/** @type {Map<import("./blocks.js").Block, import("./columns.js").Column>} */
const idsByBlock = new Map();

/** @param {number} span */
const blockOf = (span) => Math.floor(span / BLOCK_SPANS);

/**
 * A work is known by its first span.
 * @param {Trace} trace
 * @param {number} span
 */
export function workOf(trace, span) {
  while (!trace.has(span, FIRST_OF_WORK)) span--;
  return span;
}

/**
 * The spans of the work that `span` belongs to.
 * @param {Trace} trace
 * @param {number} span
 */
export function spansOfWork(trace, span) {
  const spans = [workOf(trace, span)];
  for (let next = spans[0] + 1; next < trace.count && !trace.has(next, FIRST_OF_WORK); next++)
    spans.push(next);
  return spans;
}

/**
 * The span that stands for a work: its longest in `phase`, or else where it did its job.
 * @param {Trace} trace
 * @param {number} span
 */
export function mainSpan(trace, span, phase = "execute") {
  const spans = spansOfWork(trace, span);
  for (const wanted of [phase, "execute", "pending", "call"]) {
    const found = spans.filter((other) => trace.phaseOf(other).name === wanted);
    if (found.length)
      return found.reduce((a, b) => (trace.durationOf(b) > trace.durationOf(a) ? b : a));
  }
  return spans[0];
}

/**
 * @param {Trace} trace
 * @param {number} span
 */
export function idOf(trace, span) {
  const work = workOf(trace, span);
  if (!trace.has(work, HAS_ID)) return "";
  const block = trace.blocks[blockOf(work)];
  if (idsByBlock.size > KEPT_ID_BLOCKS) idsByBlock.clear();
  const ids = idsByBlock.get(block) ?? block.ids();
  idsByBlock.set(block, ids);
  const id = BigInt.asUintN(64, exact(ids, work % BLOCK_SPANS));
  return trace.has(work, ID_IS_NAME) ? trace.names[Number(id)] : String(id);
}

/**
 * What a span is called: its work's name, or for a request its owner and id.
 * @param {Trace} trace
 * @param {number} span
 */
export function titleOf(trace, span) {
  const name = trace.textOf(span, "name");
  const phase = trace.phaseOf(span).name;
  const holder = phase === "runnable" && trace.textOf(span, "reason");
  if (holder && holder !== name) return `${name} waits: ${holder} has the CPU`;
  if (name && phase === "blocked") return `${name} sleeps`;
  if (name) return name;
  const track = trace.trackOf(span);
  const id = idOf(trace, span);
  const owner = (track.kind !== "thread" && track.process?.name) || track.title;
  return `${owner}${id && ` #${id}`}`;
}

/** @type {import("./names.js").ShortNames | undefined} */
let shortTitles;

/**
 * The short forms of the works' long names.
 * @param {Trace} trace
 */
export const shortTitlesOf = ({ names, lists }) =>
  (shortTitles ??= shortNames(
    Array.from(new Set(lists.styles.name), (name) => names[name]),
    TITLE_WIDTH,
  ));

/**
 * @param {Trace} trace
 * @param {number} span
 */
export function shortTitleOf(trace, span) {
  const title = titleOf(trace, span);
  return shortTitlesOf(trace).get(title)?.join("") ?? abridged(title);
}

/**
 * From the first start to the last end of some spans.
 * @param {Times} times
 * @param {number[]} spans one or more
 */
export const extentOfSpans = ({ start, end }, spans) => ({
  from: spans.reduce((time, span) => Math.min(time, start[span]), Infinity),
  to: spans.reduce((time, span) => Math.max(time, end[span]), -Infinity),
});

/**
 * A span's times on its input's own clock, as the CSV has them.
 * @param {Trace} trace
 * @param {number} span
 */
export function exactTimes(trace, span) {
  const block = trace.blocks[blockOf(span)];
  const origin = BigInt(trace.summary.originNs);
  const shift = BigInt(trace.sourceOf(span).shiftNs);
  const [start, end, rawStart, rawEnd] = [...block.times(), ...block.rawTimes()].map(
    (times) => origin + exact(times, span % BLOCK_SPANS),
  );
  const rawDuration = BigInt.asIntN(64, rawEnd - rawStart);
  return {
    start: start - shift,
    end: end - shift,
    rawStart: trace.has(span, RAW_START_UNSIGNED) ? BigInt.asUintN(64, rawStart) : rawStart - shift,
    rawDuration: trace.has(span, RAW_DURATION_UNSIGNED)
      ? BigInt.asUintN(64, rawDuration)
      : rawDuration,
  };
}
