// What a selected span is related to: the rest of its work, the works at the other ends of its
// edges, and what had the engine while it waited.
import { edgesAt } from "./edges.js";
import { extentOfSpans, mainSpan, spansOfWork } from "./works.js";

const MAX_OUTLINES = 50;
const MAX_ARROWS = 12;
/** So many spans of all engines are looked through for those that held this one. */
const MAX_RIVALS = 200000;

/**
 * What the work at the other end of each kind of edge is to the selected one: if it is the cause,
 * and if it is the effect. Another kind is called by its name.
 * @type {Record<string, [string, string] | undefined>}
 */
const ROLES = {
  submit: ["Submitted by", "Submitted"],
  wait: ["Waited for", "Waited for by"],
  dependency: ["Depended on", "Needed by"],
  order: ["Previous in its context", "Next in its context"],
  wakeup: ["Woken by", "Woke"],
  collective: ["Waited for the last rank's", "Held up"],
};

/** An edge of these kinds lets its effect end. Any other lets it start. */
const ENDED_BY = ["wait", "wakeup", "collective"];

/**
 * @typedef {{span: number, isInferred?: boolean, heldNs?: number}} Relative
 * @typedef {ReturnType<typeof selectionOf>} Selection
 */

/**
 * The other works that ran on the engine of `span` during a stretch, the longest first.
 * @param {import("./scene.js").Scene} scene
 * @param {number} span
 * @param {Stretch} stretch
 * @returns {Relative[]}
 */
function holdersOf({ trace, times, executing }, span, { from, to }) {
  const own = new Set(spansOfWork(trace, span));
  return executing
    .touching({ from, to }, MAX_RIVALS)
    .filter((other) => trace.engineOf(other) === trace.engineOf(span) && !own.has(other))
    .map((other) => ({
      span: other,
      heldNs: Math.min(times.end[other], to) - Math.max(times.start[other], from),
    }))
    .filter(({ heldNs }) => heldNs > 0)
    .sort((a, b) => b.heldNs - a.heldNs);
}

/**
 * A work waits for its engine from when it is ready, or else from when it was submitted.
 * @param {import("./scene.js").Scene} scene
 * @param {number[]} spans of one work
 * @param {number | undefined} submitter
 * @returns {[string, Relative[]][]}
 */
function rivalsOf(scene, spans, submitter) {
  const { trace, times } = scene;
  const inPhase = (/** @type {string} */ name) =>
    spans.filter((span) => trace.phaseOf(span).name === name);
  const runs = inPhase("execute").filter((span) => trace.engineOf(span));
  if (!runs.length) return [];
  const ran = extentOfSpans(times, runs);
  const [ready] = inPhase("ready");
  const sentAt = submitter === undefined ? extentOfSpans(times, spans).from : times.end[submitter];
  const waited = { from: ready === undefined ? sentAt : times.start[ready], to: ran.from };
  const between = runs
    .slice(1)
    .flatMap((span, i) =>
      holdersOf(scene, span, { from: times.end[runs[i]], to: times.start[span] }),
    );
  return [
    ["Ran ahead on the engine", holdersOf(scene, runs[0], waited)],
    ["Preempted by", between],
  ];
}

/**
 * @param {import("./scene.js").Scene} scene
 * @param {number} span
 */
export function selectionOf(scene, span) {
  const { trace, times } = scene;
  const spans = spansOfWork(trace, span);
  const main = mainSpan(trace, span);
  const edges = edgesAt(trace, spans[0])
    .map((edge) => ({ ...edge, span: mainSpan(trace, edge.other) }))
    .sort((a, b) => Number(b.isCause) - Number(a.isCause));
  /** @type {Map<string, Relative[]>} */
  const relatives = new Map();
  for (const edge of edges) {
    const roles = ROLES[edge.kind] ?? [`After (${edge.kind})`, `Before (${edge.kind})`];
    const role = roles[edge.isCause ? 0 : 1];
    if (!relatives.get(role)?.push(edge)) relatives.set(role, [edge]);
  }
  const submitter = edges.find(({ kind, isCause }) => isCause && kind === "submit")?.span;
  for (const [role, rivals] of rivalsOf(scene, spans, submitter))
    if (rivals.length) relatives.set(role, rivals);
  const arrows = edges.slice(0, MAX_ARROWS).map(({ kind, isCause, span: other }) => {
    const [cause, effect] = isCause ? [other, main] : [main, other];
    return {
      span: other,
      cause,
      effect,
      time: (ENDED_BY.includes(kind) ? times.end : times.start)[effect],
    };
  });
  const siblings = spans.filter((other) => Math.abs(other - span) < MAX_OUTLINES);
  return { span, spans, siblings, relatives, arrows };
}
