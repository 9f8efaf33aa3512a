// Draws the tables that page.c describes. The URL's fragment holds the filter.
import { DataTable } from "../viewer/data_table.js";
import { byId, el } from "../viewer/dom.js";
import { formatCell, formatCount } from "../viewer/format.js";
import styles from "./page.css";

/** @typedef {Record<string, Value>} Row */
/** @typedef {{title: string, columns: TableColumn[], rows: Row[]}} KeyedTable */

// As in page.h.
const LINK_KEY = "report";
const FILTER_KEY = "tag";

const ROWS_AT_ONCE = 1000;
const LONG_TEXT = 32;
const BAD_WORDS = new Set(["failed", "slower"]);

/** @param {string} filter */
const fragmentFor = (filter) => `#${new URLSearchParams({ filter })}`;

/** @param {Row} row @param {TableColumn} column @param {boolean} isFirst */
function linkOf(row, column, isFirst) {
  if (column.key === FILTER_KEY) return fragmentFor(String(row[FILTER_KEY] ?? ""));
  if (!isFirst || !row[LINK_KEY]) return null;
  return `./${String(row[LINK_KEY]).split("/").map(encodeURIComponent).join("/")}`;
}

/** @param {Row} row @param {TableColumn} column @param {boolean} isFirst */
function drawCell(row, column, isFirst) {
  const text = formatCell(column.type, row[column.key], "");
  const href = linkOf(row, column, isFirst);
  const content = href ? el("a", { href }, text) : el("span", {}, text);
  content.classList.toggle("long", text.length > LONG_TEXT);
  content.classList.toggle("bad", BAD_WORDS.has(text));
  return content;
}

/**
 * A table under its title. `filter` keeps the rows that have each of some words.
 * @param {KeyedTable} table
 */
function section({ title, columns, rows }) {
  const texts = rows.map((row) =>
    columns
      .map(({ key, type }) => formatCell(type, row[key], ""))
      .join("\n")
      .toLowerCase(),
  );
  const table = new DataTable({
    columns,
    rowCount: rows.length,
    firstRows: ROWS_AT_ONCE,
    valueOf: (row, { key }) => rows[row][key],
    cellOf: (row, column, position) => drawCell(rows[row], column, position === 0),
  });
  const heading = el("h2");
  return {
    node: el("section", {}, heading, table.element),
    /** @param {string[]} words */
    filter(words) {
      const found = table.keep((row) => words.every((word) => texts[row].includes(word)));
      const share = found < rows.length ? `${formatCount(found)} of ` : "";
      heading.textContent = `${title} (${share}${formatCount(rows.length)})`;
    },
  };
}

document.head.append(el("style", {}, styles));
/** @type {{title: string, headline: string, tables: KeyedTable[]}} */
const data = JSON.parse(byId("data").textContent ?? "");
const views = data.tables.map(section);
const box = /** @type {HTMLInputElement} */ (byId("filter"));

function applyFilter() {
  for (const view of views) view.filter(box.value.toLowerCase().split(/\s+/));
}

function followFragment() {
  box.value = new URLSearchParams(location.hash.slice(1)).get("filter") ?? "";
  applyFilter();
}

document.title = byId("title").textContent = data.title;
byId("headline").textContent = data.headline;
byId("tables").append(...views.map((view) => view.node));
box.oninput = () => {
  history.replaceState(null, "", fragmentFor(box.value));
  applyFilter();
};
addEventListener("hashchange", followFragment);
followFragment();
document.documentElement.dataset.state = "ready";
