// The Selection tab: a span's owner, exact times and quality, its work's phases, and its links.
import { CHANGED, INSTANT } from "./blocks.js";
import { el, grid, link, muted } from "./dom.js";
import { formatDuration, processTitle, uncapitalised } from "./format.js";
import { PHASES, QUALITIES } from "./phases.js";
import { timeCells } from "./span_table.js";
import { exactTimes, idOf, titleOf } from "./works.js";

/** @typedef {[string, ...import("./dom.js").Child[]]} Fact */

/**
 * Leaves out the facts whose first value is empty.
 * @param {Fact[]} facts
 */
function factList(facts) {
  const known = facts.filter(([, value]) => value);
  return el(
    "dl",
    {},
    ...known.flatMap(([term, ...value]) => [el("dt", {}, term), el("dd", {}, ...value)]),
  );
}

/**
 * Every digit, without separators, so that it can be searched for in the input or the CSV.
 * @param {string} column the CSV's name for it
 * @param {bigint} ns
 */
function exactNs(column, ns) {
  const digits = el("span", {}, String(ns));
  digits.dataset.column = column;
  return el("span", { className: "exact" }, digits, " ns");
}

/**
 * @param {Trace} trace
 * @param {number} span
 * @returns {Fact[]}
 */
function timeFacts(trace, span) {
  if (trace.summary.sources[trace.contextOf(span).source].untimed)
    return [["Time", "Not recorded"]];
  const { start, end, rawStart, rawDuration } = exactTimes(trace, span);
  if (trace.has(span, INSTANT))
    return [
      ["Time", exactNs("start_ns", start)],
      ["Duration", "Not recorded"],
    ];
  const wasChanged = trace.has(span, CHANGED);
  const rounded = (/** @type {bigint} */ ns) => `${formatDuration(Number(ns))} `;
  return [
    ["Duration", rounded(end - start), muted(exactNs("duration_ns", end - start))],
    ["Start", exactNs("start_ns", start)],
    ["End", exactNs("end_ns", end)],
    ["Recorded start", wasChanged && exactNs("raw_start_ns", rawStart)],
    [
      "Recorded duration",
      wasChanged && rounded(rawDuration),
      muted(exactNs("raw_duration_ns", rawDuration)),
    ],
  ];
}

/**
 * @param {Trace} trace
 * @param {number} span
 * @returns {Fact[]}
 */
function ownerFacts(trace, span) {
  const { kind, id, title, process, source } = trace.contextOf(span);
  const engine = trace.engineOf(span);
  const { sources } = trace.summary;
  return [
    ["Detail", trace.textOf(span, "detail")],
    ["Id", idOf(trace, span)],
    ["Engine", engine?.name, " ", muted(engine?.device)],
    [kind, title === `${kind} ${id}` ? id : title],
    ["Process", process && processTitle(process)],
    ["Input", sources.length > 1 && sources[source].path],
  ];
}

/** @param {import("./timeline.js").Timeline} timeline */
export function selectionDetails(timeline) {
  const { trace, selection } = timeline;
  if (!selection) return el("p", { className: "muted" }, "Click a span to see its details.");
  const { span, siblings, links } = selection;
  const [phase, quality] = [trace.phaseOf(span), trace.qualityOf(span)];
  const phases = grid(
    [
      { title: "Phase", isText: true },
      { title: "Start" },
      { title: "Duration" },
      { title: "Quality", isText: true },
    ],
    siblings.map((other) => ({
      cells: [trace.phaseOf(other), ...timeCells(trace, other), trace.qualityOf(other)],
      isCurrent: other === span,
      choose: () => timeline.reveal(other),
    })),
  );
  /** @type {Fact[]} */
  const linkFacts = links.map(({ role, span: other }) => [
    role,
    link(titleOf(trace, other), () => timeline.reveal(other)),
  ]);
  const title = titleOf(trace, span);
  return el(
    "div",
    { id: "details" },
    el(
      "p",
      { className: "caption" },
      el("b", { title }, title),
      muted(`${phase}: ${uncapitalised(PHASES[phase].meaning)}`),
      link("Zoom to it", () => timeline.reveal(span, true)),
    ),
    el(
      "div",
      { className: "columns" },
      factList([
        ...timeFacts(trace, span),
        ["Quality", el("b", {}, quality), " ", muted(QUALITIES[quality])],
        [phase === "wait" ? "Waiter" : "Reason", trace.textOf(span, "reason")],
      ]),
      factList([...ownerFacts(trace, span), ...linkFacts]),
      siblings.length > 1 && phases,
    ),
  );
}
