// The headline and the Summary tab: what was traced, how busy each engine was, and the findings.
import { byId, el, fill, link, muted } from "./dom.js";
import { counted, formatCell, formatCount, formatDuration, formatPercent } from "./format.js";
import { update } from "./state.js";
import { valueOf } from "./tables.js";
import { mainSpan } from "./works.js";

const BRIEF_ROWS = 8;
const BRIEF_STATEMENTS = 3;

/**
 * The first of these tables that the trace has is shown as bars.
 * @type {{key: string, title: string, bar: string, note: string, noun: string}[]}
 */
const BAR_CHARTS = [
  { key: "engines", title: "Engine load", bar: "busy_percent", note: "requests", noun: "request" },
  { key: "commands", title: "Time in commands", bar: "total_ns", note: "count", noun: "run" },
  { key: "calls", title: "Most frequent calls", bar: "count", note: "", noun: "" },
];

/** @param {Trace} trace */
export function showHeadline({ summary, count }) {
  const { sources, durationNs, busyNs, busyIsEstimate, hasUnrelatedClocks } = summary;
  const paths = [...new Set(sources.map(({ path }) => (path === "-" ? "Standard input" : path)))];
  const title = `${paths[0] ?? "Trace"}${paths.length > 1 ? ` and ${paths.length - 1} more` : ""}`;
  const kinds = new Set(
    sources.map(({ format, variant }) => (variant ? `${format} (${variant})` : format)),
  );
  const isBusyKnown = busyNs !== null && durationNs && !hasUnrelatedClocks;
  const busy = isBusyKnown ? formatPercent((100 * busyNs) / durationNs) : "";
  const facts = [
    durationNs === null ? "No timestamps" : `${formatDuration(durationNs)} traced`,
    busy && `GPU ${busy} busy${busyIsEstimate ? " (estimated)" : ""}`,
    hasUnrelatedClocks && "unrelated clocks, laid one after another",
    count ? counted(count, "span") : "no spans",
    [...kinds].join(", "),
  ];
  document.title = `${title} · gtline`;
  byId("title").textContent = byId("title").title = title;
  byId("facts").textContent = byId("facts").title = facts.filter(Boolean).join(" · ");
}

/**
 * @param {Trace} trace
 * @param {Table} table
 * @param {(typeof BAR_CHARTS)[0]} chart
 */
function barChart(trace, table, { key, title, bar, note, noun }) {
  const value = (/** @type {number} */ row, /** @type {string} */ column) =>
    valueOf(trace, table, row, column);
  const rows = [...table.rows.keys()].sort((a, b) => Number(value(b, bar)) - Number(value(a, bar)));
  const { type } = /** @type {TableColumn} */ (table.columns.find((column) => column.key === bar));
  const full = type === "percent" ? 100 : Number(value(rows[0], bar));
  const hasDevices = new Set(rows.map((row) => value(row, "device"))).size > 1;
  const cells = rows.slice(0, BRIEF_ROWS).flatMap((row) => {
    const name = [hasDevices && value(row, "device"), value(row, "name")].filter(Boolean).join(" ");
    const amount = value(row, bar);
    const filled = el("i");
    filled.style.width = `${(100 * Number(amount)) / full}%`;
    return [
      el("span", { className: "name", title: name }, name),
      el("span", { className: "bar" }, filled),
      el("b", {}, formatCell(type, amount, "unknown")),
      muted(note && counted(Number(value(row, note)), noun)),
    ];
  });
  const more = link(`All ${formatCount(table.rowCount)}`, () => update({ tab: `table-${key}` }));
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
  const lines = statements.map(({ text, span, count: own }) => {
    const show = () => stepper.timeline.reveal(mainSpan(stepper.trace, span ?? 0));
    const isOneOfMany = statementCount > 1;
    const times = isOneOfMany && own > 1 && muted(`×${formatCount(own)} `);
    return el("p", {}, `${text} `, times, isOneOfMany && span !== null && link("Show", show));
  });
  // With many findings, each gets one statement, so that they are all in sight.
  const brief = stepper.trace.summary.findings.length > 2 ? 1 : BRIEF_STATEMENTS;
  const unlisted = statementCount - statements.length;
  const rest =
    lines.length > brief &&
    el(
      "details",
      {},
      el("summary", {}, `${formatCount(statementCount - brief)} more`),
      ...lines.slice(brief),
      unlisted > 0 && muted(`The JSON summary has the other ${formatCount(unlisted)}.`),
    );
  return el(
    "li",
    { className: severity },
    el(
      "p",
      { className: "caption" },
      el("span", { className: "severity" }, severity),
      el("b", {}, code),
      count > 1 && muted(`×${formatCount(count)}`),
      stepper.canShow(finding) && link("Show on the timeline", () => stepper.showFinding(finding)),
    ),
    ...lines.slice(0, brief),
    rest,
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
      .map((table) => () => barChart(trace, table, wanted)),
  );
  const list = el("ul", { id: "findings" }, ...findings.map((own) => findingItem(stepper, own)));
  return fill(
    el("div", { id: "summary" }),
    chart?.(),
    el(
      "section",
      {},
      el("h2", {}, "Findings", findings.length > 0 && muted(String(findings.length))),
      findings.length ? list : muted("None."),
    ),
  );
}
