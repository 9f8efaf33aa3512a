// The top of the Summary tab: the verdict, a line for each thing to mend.
import { el, link, muted } from "./dom.js";
import { actionOfRow } from "./evidence.js";
import { formatDuration } from "./format.js";
import { state, update } from "./state.js";
import { valueOf } from "./subjects.js";

/**
 * How many lines of text the verdict takes, for which the panel must have room.
 * @param {Trace} trace
 */
export const verdictLineCount = ({ summary: { answer } }) =>
  1 + answer.failures + answer.costs.length + (answer.caveat ? 2 : 0);

/**
 * @param {import("./matches.js").Stepper} stepper
 * @param {Table} table
 * @param {number} row
 */
function verdictLine(stepper, table, row) {
  const { trace } = stepper;
  const { failures, costs } = trace.summary.answer;
  const [cause, message] = ["cause", "message"].map((key) =>
    String(valueOf(trace, table, row, key)),
  );
  const cost = costs[row - failures];
  const action = actionOfRow(stepper, table, row);
  const isCurrent = state.path === `verdict.${row}`;
  const line = el(
    action ? "button" : "div",
    { className: cost ? "line" : "line error", title: message },
    el("b", {}, cost ? formatDuration(cost.ns) : "Failure"),
    el("span", {}, cost?.text ?? message),
    muted(cost && cause),
  );
  line.onclick = isCurrent ? () => update({ path: "" }) : action;
  line.dataset.key = `verdict-${row}`;
  if (cost) line.ariaPressed = String(isCurrent);
  return line;
}

/**
 * Null for an input that has neither a failure nor a path.
 * @param {import("./matches.js").Stepper} stepper
 */
export function verdictSection(stepper) {
  const { tables, answer } = stepper.trace.summary;
  const [verdict, path] = ["verdict", "critical_path"].map((wanted) =>
    tables.find(({ key }) => key === wanted),
  );
  if (!verdict && !path) return null;
  const showPath = () => update({ path: "critical_path", tab: "tables", table: "critical_path" });
  return el(
    "section",
    { id: "verdict", ariaLabel: "Verdict" },
    el("h2", {}, answer.headline, path && link("Show the critical path", showPath)),
    ...(verdict?.rows.map((_, row) => verdictLine(stepper, verdict, row)) ?? []),
    answer.caveat && el("p", { className: "muted" }, answer.caveat),
  );
}
