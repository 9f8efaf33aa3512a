// The headline and the Summary tab: what was traced, the verdict, how busy each engine was, and the findings.
import { byId, el, fill, link, muted } from "./dom.js";
import {
  counted,
  deviceNoun,
  formatBounds,
  formatCell,
  formatCount,
  formatDuration,
  formatPercent,
} from "./format.js";
import { engineLoads } from "./loads.js";
import { cuttable, shortNames } from "./names.js";
import { state, update, updateEntry } from "./state.js";
import { leadsSomewhere, subjectOf, valueOf } from "./subjects.js";
import { verdictSection } from "./verdict.js";
import { mainSpan } from "./works.js";

const BRIEF_ROWS = 8;
const BRIEF_STATEMENTS = 3;
/** In characters. */
const BAR_NAME_WIDTH = 32;
const TITLE_FITS = 60;

/**
 * A bar is solid up to `least` per cent, and hatched from there to `greatest`.
 * @typedef {{row: number, name: string, least: number, greatest: number, text: string, note: string}} Bar
 */

/**
 * @param {Trace} trace
 * @returns {Bar[]}
 */
function engineBars(trace) {
  const loads = [...engineLoads(trace).values()];
  const devices = new Set(loads.map(({ track }) => track.device));
  // "rank 5: Intel(R) Data Center GPU" is known by its start, unless the rank has two devices.
  const start = (/** @type {string} */ device) => device.replace(/: .*/, "");
  const nameOf = new Set([...devices].map(start)).size === devices.size ? start : String;
  return loads.map((load) => ({
    ...load,
    name: [devices.size > 1 && nameOf(load.track.device), load.track.title]
      .filter(Boolean)
      .join(" "),
    note: counted(load.requests, "request"),
  }));
}

/**
 * @param {string} key of the column that the bars show
 * @param {string} type
 * @returns {(trace: Trace, table: Table) => Bar[]}
 */
const namedBars = (key, type) => (trace, table) => {
  const amounts = table.rows.map((_, row) => valueOf(trace, table, row, key));
  const most = Math.max(...amounts.map(Number));
  return amounts.map((amount, row) => {
    const percent = (100 * Number(amount)) / most;
    const note = key === "count" ? "" : counted(Number(valueOf(trace, table, row, "count")), "run");
    const name = String(valueOf(trace, table, row, "name"));
    return {
      row,
      name,
      least: percent,
      greatest: percent,
      text: formatCell(type, amount, "unknown"),
      note,
    };
  });
};

/** The first of these tables that the trace has is shown as bars. */
const BAR_CHARTS = [
  { key: "engines", title: "Engine load", barsOf: engineBars },
  { key: "commands", title: "Time in commands", barsOf: namedBars("total_ns", "duration") },
  { key: "calls", title: "Most frequent calls", barsOf: namedBars("count", "count") },
];

/** @param {Trace} trace */
function busyFact(trace) {
  const { durationNs, busyNs, busyMinNs, busyMaxNs, busyIsEstimate, hasUnrelatedClocks } =
    trace.summary;
  if (!durationNs || hasUnrelatedClocks || busyMinNs === null) return "";
  const [likely, least, greatest] = [busyNs, busyMinNs, busyMaxNs].map(
    (ns) => (100 * Number(ns)) / durationNs,
  );
  if (busyNs === null) return `${deviceNoun(trace)} ${formatBounds(least, greatest)} busy`;
  return `${deviceNoun(trace)} ${formatPercent(likely)} busy${busyIsEstimate ? " (estimated)" : ""}`;
}

/** @param {Trace} trace */
export function showHeadline(trace) {
  const { summary, count } = trace;
  const { sources, durationNs, hasUnrelatedClocks } = summary;
  const paths = [...new Set(sources.map(({ path }) => (path === "-" ? "Standard input" : path)))];
  const title = `${paths[0] ?? "Trace"}${paths.length > 1 ? ` and ${paths.length - 1} more` : ""}`;
  const kinds = new Set(
    sources.map(({ format, variant }) => (variant ? `${format} (${variant})` : format)),
  );
  const facts = [
    durationNs === null
      ? count > 0 && "No timestamps"
      : durationNs
        ? `${formatDuration(durationNs)} traced`
        : "One timestamp",
    busyFact(trace),
    hasUnrelatedClocks && "unrelated clocks, laid one after another",
    count ? counted(count, "span") : "no spans",
    [...kinds].join(", "),
  ];
  document.title = `${title} · gtline`;
  fill(byId("title"), cuttable(title, undefined, TITLE_FITS));
  byId("facts").textContent = byId("facts").title = facts.filter(Boolean).join(" · ");
}

/**
 * @param {import("./timeline.js").Timeline} timeline
 * @param {Table} table
 * @param {(typeof BAR_CHARTS)[number]} chart
 */
function barChart({ trace, guide }, table, { key, title, barsOf }) {
  const bars = barsOf(trace, table)
    .sort((a, b) => (b.least || 0) - (a.least || 0))
    .slice(0, BRIEF_ROWS);
  const short = shortNames(
    bars.map(({ name }) => name),
    BAR_NAME_WIDTH,
  );
  const cells = bars.flatMap(({ row, name, least, greatest, text, note }) => {
    const subject = subjectOf(trace, table, row);
    const [sure, possible] = [el("i"), el("i", { className: "possible" })];
    sure.style.width = `${least || 0}%`;
    possible.style.width = `${greatest - least || 0}%`;
    const label = cuttable(name, short, BAR_NAME_WIDTH);
    return [
      leadsSomewhere(subject)
        ? link(label, () => guide.showSubject(subject, true), `bar-${row}`)
        : label,
      el("span", { className: "bar" }, sure, possible),
      el("b", {}, text),
      muted(note),
    ];
  });
  const more = link(`All ${formatCount(table.rowCount)}`, () =>
    update({ tab: "tables", table: key }),
  );
  return el(
    "section",
    {},
    el("h2", {}, title, table.rowCount > BRIEF_ROWS && more),
    el("div", { className: "bars" }, ...cells),
  );
}

/**
 * @param {import("./matches.js").Stepper} stepper
 * @param {Finding} finding
 */
function findingItem(stepper, finding) {
  const { code, severity, count, advice, statements, statementCount } = finding;
  const lines = statements.map(({ text, span, count: own }, i) => {
    const show = () => stepper.timeline.guide.visit(mainSpan(stepper.trace, span ?? 0));
    const isOneOfMany = statementCount > 1;
    const times = isOneOfMany && own > 1 && muted(`×${formatCount(own)} `);
    return el(
      "p",
      {},
      `${text} `,
      times,
      isOneOfMany && span !== null && link("Show", show, `${code} ${i}`),
    );
  });
  // With many findings, each gets one statement, so that they are all in sight.
  const brief = stepper.trace.summary.findings.length > 2 ? 1 : BRIEF_STATEMENTS;
  const unlisted = statementCount - statements.length;
  const isOpen = Boolean(state.more[code]);
  const toggle = () => updateEntry("more", code, Number(!isOpen));
  return el(
    "li",
    { className: severity },
    el(
      "p",
      { className: "caption" },
      el("span", { className: "severity" }, severity),
      el("b", {}, code),
      count > 1 && muted(`×${formatCount(count)}`),
      stepper.canShow(finding) &&
        link("Show on the timeline", () => stepper.showFinding(finding), code),
    ),
    ...lines.slice(0, isOpen ? undefined : brief),
    isOpen &&
      unlisted > 0 &&
      el("p", { className: "muted" }, `The JSON summary has the other ${formatCount(unlisted)}.`),
    lines.length > brief &&
      link(
        isOpen ? "Fewer" : `${formatCount(statementCount - brief)} more`,
        toggle,
        `${code} more`,
      ),
    el("p", { className: "muted" }, advice),
  );
}

/** @param {import("./matches.js").Stepper} stepper */
export function summaryView(stepper) {
  const { trace } = stepper;
  const { tables, findings } = trace.summary;
  const [chart] = BAR_CHARTS.flatMap((wanted) =>
    tables
      .filter(({ key }) => key === wanted.key)
      .map((table) => () => barChart(stepper.timeline, table, wanted)),
  );
  const list = el("ul", { id: "findings" }, ...findings.map((own) => findingItem(stepper, own)));
  return fill(
    el("div", { id: "summary" }),
    verdictSection(stepper),
    chart?.(),
    el(
      "section",
      {},
      el("h2", {}, "Findings", findings.length > 0 && muted(String(findings.length))),
      findings.length ? list : muted("None."),
    ),
  );
}
