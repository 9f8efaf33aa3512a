// The sections of a batch's index: tests, failures and inputs.
import { el, muted } from "../viewer/dom.js";
import { counted, formatCell, formatCount } from "../viewer/format.js";
import { chosen } from "./fragment.js";
import { choiceLink, reportLink, timeOf } from "./links.js";
import { hasWords, searchable, wrappable } from "./section.js";
import { stripOf } from "./strip.js";

/** @typedef {import("./section.js").SectionData} SectionData */
/** @typedef {import("../viewer/dom.js").Child} Child */

const BRIEF_VARIANTS = 2;
const BRIEF_NAMES = 3;
const BRIEF_NEWS = 8;

/** In the order of the table: what needs attention comes first. */
const STATUSES = ["failed", "has failures", "ok", "empty"];
const TRENDS = ["new", "broken", "failing", "flaky", "fixed", "victim", "passing"];

/**
 * A section from its rows and, for each column, what it sorts by and what it shows.
 * @template Row
 * @param {string} title
 * @param {Row[]} rows
 * @param {{key: string, title: string, type?: string, value?: (row: Row) => Value,
 *   cell?: (row: Row) => Child}[]} columns without `value`, the key is the row's
 * @param {number} firstRows
 * @param {(row: Row, query: import("./section.js").Query) => boolean} isKept
 * @returns {SectionData}
 */
function sectionOf(title, rows, columns, firstRows, isKept) {
  const byKey = Object.fromEntries(columns.map((column) => [column.key, column]));
  /** @type {SectionData["valueOf"]} */
  const valueOf = (row, { key }) =>
    (byKey[key].value ?? ((own) => /** @type {Record<string, Value>} */ (own)[key] ?? null))(
      rows[row],
    );
  return {
    title,
    columns: columns.map(({ key, title, type = "text" }) => ({ key, title, type })),
    rowCount: rows.length,
    firstRows,
    valueOf,
    cellOf: (row, column) =>
      byKey[column.key].cell?.(rows[row]) ?? formatCell(column.type, valueOf(row, column), ""),
    isKept: (row, query) => isKept(rows[row], query),
  };
}

/** @param {string} word */
const badge = (word) => el("span", { className: `badge ${word.replace(" ", "-")}` }, word);

/** @param {IndexFailure} failure */
const gistOf = ({ status, complaint, error, last_calls: calls }) =>
  [status === "FAIL" && complaint ? null : status, complaint, error, calls && `after ${calls}`]
    .filter(Boolean)
    .join(" · ");

/**
 * The first few of some items, and how many more there are.
 * @template Item
 * @param {Item[]} items
 * @param {number} limit
 * @param {(item: Item) => Child} draw
 */
const few = (items, limit, draw) => [
  ...items.slice(0, limit).flatMap((item, i) => [i > 0 && ", ", draw(item)]),
  items.length > limit && ` and ${formatCount(items.length - limit)} more`,
];

/** @param {string} test */
const testLink = (test) => choiceLink({ test }, wrappable(test));

export class Triage {
  /** @param {Index} index */
  constructor(index) {
    this.index = index;
    this.failureTexts = index.failures.map((f) =>
      searchable([f.id, f.test, gistOf(f), f.status, f.expected, ...Object.keys(f.victims)]),
    );
  }

  /** @param {SectionData[]} ofJobs */
  sections(ofJobs) {
    return [this.tests(), this.failures(), ...ofJobs, this.inputs()].filter(
      ({ rowCount }) => rowCount,
    );
  }

  /** A line on what fails for the first time, if the folder has earlier runs to tell by. */
  news() {
    const { tests, failures, inputs } = this.index;
    const news = [
      ...tests.filter(({ trend }) => trend === "new").map(({ name }) => testLink(name)),
      ...failures
        .filter((failure) => failure.new && !failure.test)
        .map(({ id, error, complaint }) => choiceLink({ failure: id }, error ?? complaint)),
    ];
    if (news.length) return ["New in the latest runs: ", ...few(news, BRIEF_NEWS, (link) => link)];
    return inputs.some(({ latest }) => latest) ? ["Nothing new fails in the latest runs."] : [];
  }

  /**
   * Whether a row's own text has the words, with that of one of its failures.
   * @param {string[]} words @param {string} text @param {number[]} failures
   */
  rowHasWords(words, text, failures) {
    return (
      hasWords(words, text) || failures.some((f) => hasWords(words, text, this.failureTexts[f]))
    );
  }

  /** @param {number[]} failures @param {string | null} id none stands for any */
  includes(failures, id) {
    return !id || failures.some((failure) => this.index.failures[failure].id === id);
  }

  /**
   * A column for a run of a row, which leads to that run's report.
   * @template Row
   * @param {string} key @param {string} title
   * @param {(row: Row) => number | null} positionOf
   * @param {(row: Row) => import("./links.js").Subject} subjectOf
   */
  runColumn(key, title, positionOf, subjectOf) {
    const inputOf = (/** @type {Row} */ row) => this.index.inputs[positionOf(row) ?? -1];
    return {
      key,
      title,
      value: (/** @type {Row} */ row) => inputOf(row)?.time ?? inputOf(row)?.path ?? null,
      cell: (/** @type {Row} */ row) => {
        const input = inputOf(row);
        if (!input) return "";
        const file = el("span", { className: "line file muted" }, input.path.replace(/.*\//, ""));
        const link = reportLink(input, subjectOf(row), timeOf(input) ?? "Report");
        return el("span", { title: input.path }, link, file);
      },
    };
  }

  /** @param {IndexTest} test */
  testCell({ name, variants }) {
    const shown = chosen().get("test") === name ? variants : variants.slice(0, BRIEF_VARIANTS);
    const lines = shown.map((variant) => {
      const failure = this.index.failures[variant];
      const victims = Object.keys(failure.victims).length;
      const text = `${victims ? `${counted(victims, "victim")} · ` : ""}${gistOf(failure)}`;
      const count = choiceLink({ failure: failure.id }, `${formatCount(failure.count)}×`);
      return el("span", { className: "line", title: text }, count, " ", muted(text));
    });
    const left = variants.length - shown.length;
    const more = left > 0 && choiceLink({ test: name }, counted(left, "more variant"));
    const last = more && el("span", { className: "line" }, more);
    return el("span", { className: "test" }, el("b", {}, testLink(name)), ...lines, last);
  }

  tests() {
    const { tests, inputs } = this.index;
    const subjectOf = (/** @type {IndexTest} */ { name }) => ({ test: name });
    return sectionOf(
      "Tests",
      tests,
      [
        { key: "name", title: "Test", cell: (test) => this.testCell(test) },
        { key: "trend", title: "Trend", cell: ({ trend }) => badge(trend) },
        {
          key: "results",
          title: "Results, old to new",
          value: ({ results }) => results && [...results.slice(-20)].reverse().join(""),
          cell: (test) => stripOf(test, inputs),
        },
        { key: "failures", title: "Failures", type: "count" },
        { key: "runs", title: "Runs", type: "count" },
        {
          key: "rate",
          title: "Rate",
          type: "percent",
          value: ({ failures, runs }) => (failures ? (100 * failures) / runs : null),
          cell: ({ failures, runs }) =>
            failures ? `${Number(((100 * failures) / runs).toPrecision(2))}%` : "",
        },
        this.runColumn("first", "First failure", (test) => test.first_failure, subjectOf),
        this.runColumn("last", "Last failure", (test) => test.last_failure, subjectOf),
      ],
      20,
      ({ name, trend, variants }, { filter, words, test, failure }) =>
        (test ?? name) === name &&
        this.includes(variants, failure) &&
        (TRENDS.includes(filter)
          ? trend === filter
          : this.rowHasWords(words, searchable([name, trend]), variants)),
    );
  }

  /** @param {IndexFailure} failure */
  failureCell({ id, complaint, expected, error, last_calls: calls, victims }) {
    const names = Object.keys(victims);
    const limit = chosen().get("failure") === id ? names.length : BRIEF_NAMES;
    /** @param {string} title @param {Child[]} children */
    const part = (title, ...children) =>
      children.some(Boolean) && el("div", {}, muted(`${title}: `), ...children);
    return el(
      "div",
      { className: "prose" },
      complaint && el("div", {}, complaint),
      part("Expected", expected && el("code", {}, expected)),
      part("Error", error),
      part("Last calls", calls),
      part("Victims", ...few(names, limit, testLink)),
    );
  }

  failures() {
    const { failures } = this.index;
    const textOf = new Map(failures.map((failure, i) => [failure, this.failureTexts[i]]));
    return sectionOf(
      "Failures",
      failures,
      [
        {
          key: "id",
          title: "Failure",
          cell: ({ id }) => choiceLink({ failure: id }, el("code", {}, id)),
        },
        { key: "count", title: "Count", type: "count" },
        { key: "test", title: "Test", cell: ({ test }) => (test ? testLink(test) : muted("none")) },
        { key: "status", title: "Status" },
        { key: "complaint", title: "Complaint", value: gistOf, cell: (f) => this.failureCell(f) },
        this.runColumn(
          "last",
          "Last seen",
          (/** @type {IndexFailure} */ f) => f.last,
          (f) => f,
        ),
      ],
      20,
      (own, { words, test, failure }) =>
        (failure ?? own.id) === own.id &&
        (!test || own.test === test || Object.hasOwn(own.victims, test)) &&
        hasWords(words, textOf.get(own) ?? ""),
    );
  }

  /**
   * An input's failures, with those first that the reader is after.
   * @param {IndexInput} input
   */
  failuresOf(input) {
    const keys = chosen();
    const words = (keys.get("filter") ?? "").toLowerCase().split(/\s+/);
    const isSought = (/** @type {number} */ position) => {
      const { id, test } = this.index.failures[position];
      const isChosen = (keys.get("failure") ?? id) === id && (keys.get("test") ?? test) === test;
      return Number(isChosen && hasWords(words, this.failureTexts[position]));
    };
    const sorted = [...input.failures].sort((a, b) => isSought(b) - isSought(a));
    return sorted.map((position) => this.index.failures[position]);
  }

  /** @param {IndexInput} input */
  troubleCell(input) {
    const links = few(this.failuresOf(input), BRIEF_NAMES, ({ id, test, error, complaint }) =>
      choiceLink(
        { failure: id },
        test ? wrappable(test.replace(/.*( :: |\/)/, "")) : (error ?? complaint),
      ),
    );
    return el("div", { className: "prose" }, el("div", {}, ...links), muted(input.notes));
  }

  /** What the reader opens an input's report for. The chosen test may be a victim there. */
  subjectIn(/** @type {IndexInput} */ input) {
    const [test, failure] = [chosen().get("test"), this.failuresOf(input)[0]];
    return test && test !== failure?.test ? { test } : (failure ?? {});
  }

  /** The inputs in which a test did not simply pass. */
  inputsOfTest(/** @type {string} */ name) {
    const { results, inputs } = this.index.tests.find((test) => test.name === name) ?? {};
    const troubled = inputs?.filter((_, i) => !".?".includes(results?.[i] ?? "."));
    return new Set(troubled?.map((position) => this.index.inputs[position]));
  }

  inputs() {
    const rank = (/** @type {IndexInput} */ input) => STATUSES.indexOf(input.result);
    const inputs = [...this.index.inputs].sort(
      (a, b) => rank(a) - rank(b) || (b.time ?? "").localeCompare(a.time ?? ""),
    );
    const figures = [
      ["duration_ns", "Length", "duration"],
      ["busy_percent", "Busy", "percent"],
      ["requests", "Requests"],
      ["calls", "Calls"],
      ["tests", "Tests"],
      ["errors", "Errors"],
      ["leaks", "Leaks"],
    ].map(([key, title, type = "count"]) => ({
      key,
      title,
      type,
      // Blank rather than 0, so that a column that does not apply is left out.
      value: (/** @type {IndexInput} */ input) => Reflect.get(input, key) || null,
    }));
    const textOf = (/** @type {IndexInput} */ input) =>
      searchable([
        ...[input.path, timeOf(input), input.result, input.format, input.notes],
        ...figures.map(({ type, value }) => formatCell(type, value(input), "")),
      ]);
    const texts = new Map(inputs.map((input) => [input, textOf(input)]));
    let ofTest = { test: "", inputs: new Set() };
    return sectionOf(
      "Inputs",
      inputs,
      [
        {
          key: "path",
          title: "Input",
          cell: (input) => reportLink(input, this.subjectIn(input), wrappable(input.path)),
        },
        { key: "time", title: "Time", value: ({ time }) => time, cell: (i) => timeOf(i) ?? "" },
        { key: "result", title: "Status", cell: ({ result }) => badge(result) },
        {
          key: "failures",
          title: "Failures and notes",
          value: ({ failures, notes }) =>
            failures.length || notes ? String(failures.length) : null,
          cell: (input) => this.troubleCell(input),
        },
        { key: "format", title: "Format" },
        ...figures,
      ],
      500,
      (input, { filter, words, test, failure }) => {
        if (test && test !== ofTest.test) ofTest = { test, inputs: this.inputsOfTest(test) };
        if ((test && !ofTest.inputs.has(input)) || !this.includes(input.failures, failure))
          return false;
        // "failed" is also in most complaints.
        if (STATUSES.includes(filter)) return input.result === filter;
        return this.rowHasWords(words, texts.get(input) ?? "", input.failures);
      },
    );
  }
}
