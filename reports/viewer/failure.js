// For a report opened from a batch's index: the failure that the reader came for, and the way back.
import { byId, el, fill, link, muted } from "./dom.js";
import styles from "./failure.css";
import { onFrame, state } from "./state.js";
import { leadsSomewhere, subjectOf, valueOf } from "./subjects.js";

/** More than any folder has, so that a fragment cannot ask for a huge address. */
const MAX_DEPTH = 32;

/** The address is put together here, so that a fragment cannot lead anywhere but to an index. */
function linkToIndex() {
  const { indexDepth, failure, test } = state;
  if (indexDepth < 0 || indexDepth > MAX_DEPTH) return null;
  const keys = new URLSearchParams(failure ? { failure } : test ? { test } : {});
  const href = `./${"../".repeat(indexDepth)}index.html#${keys}`;
  return el("a", { className: "link", href }, "← Index");
}

/**
 * The row of the test, which an excerpt may name without its suite; or -1. Failures come first.
 * @param {Trace} trace
 * @param {Table} table
 */
function rowOfTest(trace, table) {
  const names = table.rows.map((_, row) => String(valueOf(trace, table, row, "name")));
  const row = names.indexOf(state.test);
  return row >= 0 ? row : names.findIndex((name) => state.test.endsWith(` :: ${name}`));
}

/** @param {import("./timeline.js").Timeline} timeline */
function aboutTest({ trace, guide }) {
  const table = trace.summary.tables.find(({ key }) => key === "tests");
  const row = table ? rowOfTest(trace, table) : -1;
  if (!table || row < 0) return [];
  const text = (/** @type {string} */ key) => String(valueOf(trace, table, row, key) ?? "");
  const subject = subjectOf(trace, table, row);
  return [
    el(
      "p",
      {},
      el("b", {}, `${text("status") || "Failed"}: ${text("name")} `),
      leadsSomewhere(subject) &&
        link("Show on the timeline", () => guide.showSubject(subject, false)),
    ),
    text("complaint") && el("p", {}, text("complaint")),
    text("expected") && el("p", {}, muted("Expected: "), el("code", {}, text("expected"))),
  ];
}

/** @param {Trace} trace */
function aboutFailureOutsideTests({ summary }) {
  const finding = summary.findings.find(
    ({ severity, code }) => severity === "error" && code !== "failed-test",
  );
  return [finding && el("p", {}, el("b", {}, `${finding.code}: `), finding.statements[0].text)];
}

/** @param {import("./timeline.js").Timeline} timeline */
export function showFailure(timeline) {
  const banner = el("aside", { id: "failure", ariaLabel: "The failure" });
  document.head.append(el("style", {}, styles));
  byId("controls").before(banner);
  onFrame((changed) => {
    if (!changed("test", "failure", "indexDepth")) return;
    const about = state.test
      ? aboutTest(timeline)
      : state.failure
        ? aboutFailureOutsideTests(timeline.trace)
        : [];
    fill(banner, linkToIndex(), el("div", {}, ...about));
    banner.hidden = !banner.textContent;
  });
}
