// One of the summary's tables, with rows that lead to the timeline.
import { DataTable } from "./data_table.js";
import { el, muted } from "./dom.js";
import { actionOfRow } from "./evidence.js";
import { formatCell, formatCount } from "./format.js";
import { histogramColumn } from "./histograms.js";
import { cuttable, shortNames } from "./names.js";
import { onFrame, state, update, updateEntry } from "./state.js";
import { subjectOf, valueOf } from "./subjects.js";

const PAGE_ROWS = 100;
const NAME_WIDTH = 56;

/**
 * @param {Trace} trace
 * @param {Table} table
 * @returns {NonNullable<import("./data_table.js").TableData["cellOf"]>}
 */
function cellsOf(trace, table) {
  const texts = (/** @type {TableColumn} */ { key }) =>
    table.rows.map((_, row) => String(valueOf(trace, table, row, key) ?? ""));
  // Other columns hold sentences, which are best cut at their end.
  const names = table.columns.filter(
    ({ key, type }) => type === "text" && /^(name|subject|host_call)$/.test(key),
  );
  const short = shortNames(names.flatMap(texts), NAME_WIDTH);
  return (row, { key, type, isProse }) => {
    const text = formatCell(type, valueOf(trace, table, row, key));
    if (isProse) return el("span", { className: "prose" }, text);
    return short.has(text) ? cuttable(text, short) : text;
  };
}

/**
 * @param {import("./matches.js").Stepper} stepper
 * @param {Table} table
 */
export function tableView(stepper, table) {
  const { trace } = stepper;
  const { key, rows, rowCount, columns } = table;
  const histograms = histogramColumn(
    trace,
    table,
    rows.map((_, row) => subjectOf(trace, table, row).span),
  );

  /** @param {number} row */
  function actionOf(row) {
    // A row with a histogram is about one phase, and any other about the whole work.
    const show = actionOfRow(stepper, table, row, Boolean(histograms));
    if (!show) return null;
    return () => {
      show();
      update({ rows: { [key]: row }, table: key });
    };
  }

  const view = new DataTable({
    columns: columns.filter(({ title }) => title),
    rowCount: rows.length,
    firstRows: PAGE_ROWS,
    valueOf: (row, column) => valueOf(trace, table, row, column.key),
    cellOf: cellsOf(trace, table),
    lastColumn: histograms,
    actionOf,
    onSort: (sort) => updateEntry("sorts", key, sort),
    onMore: (limit) => updateEntry("more", key, limit),
  });

  function follow() {
    const [sort, limit] = [state.sorts[key] ?? "", Math.max(state.more[key] ?? 0, PAGE_ROWS)];
    if (sort !== view.sort) view.sortBy(sort);
    if (limit !== view.limit) view.showFirst(limit);
    view.mark(state.rows[key] ?? -1);
  }

  view.draw();
  follow();
  onFrame((changed) => changed("sorts", "more", "rows") && follow());
  const cut = `This page holds the first ${formatCount(rows.length)} of ${formatCount(rowCount)} rows.`;
  return el(
    "div",
    {},
    view.element,
    rows.length < rowCount && muted(`${cut} The JSON summary has them all.`),
  );
}
