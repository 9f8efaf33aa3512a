// A tab for each of the summary's tables: sortable, with rows that lead to the timeline.
import { DataTable } from "./data_table.js";
import { el, muted } from "./dom.js";
import { formatCount } from "./format.js";
import { histogramColumn } from "./histograms.js";
import { update } from "./state.js";
import { frame } from "./view.js";
import { mainSpan, spansOfWork } from "./works.js";

const PAGE_ROWS = 100;
/** The share of the trace that is shown after a time with no duration. */
const MOMENT_SHARE = 0.001;

/**
 * The value in the column named `key`, with a text looked up.
 * @param {Trace} trace
 * @param {Table} table
 * @param {number} row
 * @param {string} key
 */
export function valueOf(trace, { columns, rows }, row, key) {
  const column = columns.findIndex((other) => other.key === key);
  const value = rows[row][column] ?? null;
  return value !== null && columns[column].type === "text" ? trace.names[value] : value;
}

export class TableView {
  /**
   * @param {import("./timeline.js").Timeline} timeline
   * @param {Table} table
   */
  constructor(timeline, table) {
    const { trace } = timeline;
    this.timeline = timeline;
    this.table = table;
    const spanColumn = table.columns.findIndex(({ type }) => type === "span");
    /** The span that each row leads to, or -1. */
    this.leads = table.rows.map((cells, row) => {
      const work = cells[spanColumn] ?? -1;
      return work < 0 ? -1 : mainSpan(trace, work, String(valueOf(trace, table, row, "phase")));
    });
    this.histograms = histogramColumn(trace, table, this.leads);
    const { rows, rowCount, columns } = table;
    this.view = new DataTable({
      columns: columns.filter(({ title, type }) => title && type !== "span"),
      rowCount: rows.length,
      firstRows: PAGE_ROWS,
      valueOf: (row, { key }) => valueOf(trace, table, row, key),
      lastColumn: this.histograms,
      actionOf: (row) =>
        this.leads[row] >= 0 || this.stretchOf(row) ? () => this.choose(row) : null,
    });
    this.view.keep(() => true);
    this.element = el(
      "div",
      {},
      this.view.element,
      rows.length < rowCount &&
        muted(
          `This page holds the first ${formatCount(rows.length)} of ${formatCount(rowCount)} ` +
            "rows. The JSON summary has them all.",
        ),
    );
  }

  /**
   * The stretch of time that a row is about, if any.
   * @param {number} row
   */
  stretchOf(row) {
    const { columns, rows } = this.table;
    const column = columns.findIndex(({ type }) => type === "time");
    const from = rows[row][column] ?? null;
    const duration = columns[column + 1]?.type === "duration" ? rows[row][column + 1] : null;
    return from === null ? null : { from, to: from + (duration ?? 0) };
  }

  /** @param {number} span */
  frameWork(span) {
    const { trace } = this.timeline;
    const spans = spansOfWork(trace, span);
    const from = spans.reduce((time, own) => Math.min(time, trace.times.start[own]), Infinity);
    const to = spans.reduce((time, own) => Math.max(time, trace.times.end[own]), from);
    if (spans.length > 1 && to > from) frame({ from, to });
  }

  /** @param {number} row */
  choose(row) {
    const stretch = this.stretchOf(row);
    if (this.leads[row] >= 0) this.timeline.reveal(this.leads[row]);
    // A row with a histogram is about one phase, and any other about the whole work.
    if (this.leads[row] >= 0 && !this.histograms) this.frameWork(this.leads[row]);
    if (stretch && stretch.to > stretch.from) {
      update({ range: stretch });
      frame(stretch);
    } else if (stretch && this.leads[row] < 0) {
      const to = stretch.from + MOMENT_SHARE * this.timeline.trace.summary.lengthNs;
      frame({ ...stretch, to });
    }
    this.view.mark(row);
  }
}
