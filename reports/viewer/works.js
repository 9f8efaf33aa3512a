// What is looked up for single spans: their work, its id and links, and their exact times.
import {
  BLOCK_SPANS,
  FIRST_OF_WORK,
  HAS_ID,
  HAS_SUBMITTER,
  HAS_WAITER,
  ID_IS_NAME,
  RAW_DURATION_UNSIGNED,
  RAW_START_UNSIGNED,
} from "./blocks.js";
import { exact, rounded } from "./columns.js";

const KEPT_ID_BLOCKS = 64;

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
    const found = spans.filter((other) => trace.phaseOf(other) === wanted);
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
  if (name) return name;
  const context = trace.contextOf(span);
  const id = idOf(trace, span);
  return `${context.process?.name || context.title}${id && ` #${id}`}`;
}

/**
 * The main spans of the works that a span's work is linked to.
 * @param {Trace} trace
 * @param {number} span
 * @returns {{role: string, span: number, isCause: boolean}[]}
 */
export function linksOf(trace, span) {
  const work = workOf(trace, span);
  const { context } = trace.lists.places;
  let before = work - 1;
  while (before >= 0 && context[trace.place[before]] !== context[trace.place[work]]) before--;
  const linked = (/** @type {number} */ field) =>
    trace.has(work, field)
      ? rounded(trace.blocks[blockOf(work)].links(field))[work % BLOCK_SPANS]
      : -1;
  return [
    { role: "Predecessor", span: before, isCause: true },
    { role: "Submitted by", span: linked(HAS_SUBMITTER), isCause: true },
    { role: "Waited for by", span: linked(HAS_WAITER), isCause: false },
  ]
    .filter((link) => link.span >= 0)
    .map((link) => ({ ...link, span: mainSpan(trace, link.span) }));
}

/**
 * A span's times on its input's own clock, as the CSV has them.
 * @param {Trace} trace
 * @param {number} span
 */
export function exactTimes(trace, span) {
  const block = trace.blocks[blockOf(span)];
  const origin = BigInt(trace.summary.originNs);
  const shift = BigInt(trace.summary.sources[trace.contextOf(span).source].shiftNs);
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
