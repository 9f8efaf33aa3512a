// A section for a table that page_columns() describes.
import { el } from "../viewer/dom.js";
import { formatCell } from "../viewer/format.js";
import { hasWords, searchable } from "./section.js";

/** @typedef {{title: string, columns: TableColumn[], rows: Record<string, Value>[]}} KeyedTable */

const ROWS_AT_ONCE = 1000;
const LONG_TEXT = 32;
const CLASSES = new Map([
  ["slower", "bad"],
  ["faster", "good"],
]);

/**
 * @param {KeyedTable} table
 * @returns {import("./section.js").SectionData}
 */
export function plainSection({ title, columns, rows }) {
  /** @param {number} row @param {TableColumn} column */
  const textOf = (row, { key, type }) => formatCell(type, rows[row][key], "");
  const texts = rows.map((_, row) => searchable(columns.map((column) => textOf(row, column))));
  return {
    title,
    columns,
    rowCount: rows.length,
    firstRows: ROWS_AT_ONCE,
    valueOf: (row, { key }) => rows[row][key],
    cellOf(row, column) {
      const text = textOf(row, column);
      const className = CLASSES.get(text) ?? (text.length > LONG_TEXT ? "prose" : "");
      return el("span", { className }, text);
    },
    isKept: (row, { words }) => hasWords(words, texts[row]),
  };
}
