// The table of the report and of the index page. It sorts, filters, and draws its first rows.
import { el, fill, gridRow, link } from "./dom.js";
import { counted, formatCell } from "./format.js";

/**
 * Rows are known by their number in the data, whatever their order on the screen.
 * @typedef {object} TableData
 * @property {TableColumn[]} columns those without any value are left out
 * @property {number} rowCount
 * @property {number} firstRows how many rows are drawn until the reader asks for more
 * @property {(row: number, column: TableColumn) => Value} valueOf
 * @property {(row: number, column: TableColumn, position: number) => Child} [cellOf]
 * @property {{title: string, cell: (row: number) => Child} | null} [lastColumn] one with no order
 * @property {(row: number) => (() => void) | null} [actionOf] what choosing a row does
 * @property {(sort: string) => void} [onSort] takes over from sortBy() when a heading is clicked
 * @property {(limit: number) => void} [onMore] likewise from showFirst()
 *
 * @typedef {import("./dom.js").Child} Child
 */

const { compare } = new Intl.Collator("en", { numeric: true });

export class DataTable {
  /**
   * It has no rows until draw() or keep() is called.
   * @param {TableData} data
   */
  constructor(data) {
    const rows = Array.from({ length: data.rowCount }, (_, row) => row);
    this.data = data;
    this.columns = data.columns.filter((column) =>
      rows.some((row) => data.valueOf(row, column) !== null),
    );
    this.order = rows;
    /** @type {(row: number) => boolean} */
    this.isKept = () => true;
    this.limit = data.firstRows;
    this.sort = "";
    this.current = -1;
    /** @type {Map<number, HTMLElement>} */
    this.lines = new Map();
    this.heads = this.columns.map((column) => this.headOf(column));
    this.body = el("tbody");
    const onMore = data.onMore ?? ((limit) => this.showFirst(limit));
    this.more = link("", () => onMore(4 * this.limit));
    const last = data.lastColumn && el("th", { className: "text" }, data.lastColumn.title);
    const head = el("thead", {}, el("tr", {}, ...this.heads, last));
    this.element = el("div", {}, el("table", {}, head, this.body), el("p", {}, this.more));
  }

  /**
   * The first click sorts texts and times upwards, and other figures downwards.
   * @param {TableColumn} column
   * @returns {HTMLElement}
   */
  headOf({ key, title, type }) {
    const [first, second] =
      type === "text" || type === "time" ? [key, `-${key}`] : [`-${key}`, key];
    const onSort = this.data.onSort ?? ((sort) => this.sortBy(sort));
    const button = el(
      "button",
      { onclick: () => onSort(this.sort === first ? second : first) },
      title,
    );
    return el("th", { className: type === "text" ? "text" : "figure", scope: "col" }, button);
  }

  /**
   * Unknown values go last in either direction.
   * @param {string} sort a column's key, after "-" for downwards; anything else for the data's order
   */
  sortBy(sort) {
    const column = this.columns.find(({ key }) => sort === key || sort === `-${key}`);
    const direction = sort === column?.key ? 1 : -1;
    const values = this.order.map((_, row) => (column ? this.data.valueOf(row, column) : null));
    this.sort = sort;
    this.order = [...values.keys()].sort((rowA, rowB) => {
      const [a, b] = [values[rowA], values[rowB]];
      if (a === null || b === null) return Number(a === null) - Number(b === null);
      return direction * (typeof a === "string" ? compare(a, String(b)) : a - Number(b));
    });
    const order = direction > 0 ? "ascending" : "descending";
    this.heads.forEach((head, i) => (head.ariaSort = this.columns[i] === column ? order : null));
    this.draw();
  }

  /**
   * Shows only some rows, and returns how many they are.
   * @param {(row: number) => boolean} isKept
   */
  keep(isKept) {
    this.isKept = isKept;
    this.limit = this.data.firstRows;
    return this.draw();
  }

  /** @param {number} limit how many rows to draw */
  showFirst(limit) {
    this.limit = limit;
    this.draw();
  }

  /**
   * Marks a row as the chosen one, without drawing it anew, so that it keeps the focus.
   * @param {number} row or -1
   */
  mark(row) {
    this.lines.get(this.current)?.classList.remove("current");
    this.lines.get((this.current = row))?.classList.add("current");
  }

  /** @param {number} row */
  lineOf(row) {
    const { valueOf, cellOf, lastColumn, actionOf } = this.data;
    const cells = this.columns.map((column, i) => ({
      child: cellOf?.(row, column, i) ?? formatCell(column.type, valueOf(row, column)),
      isText: column.type === "text",
    }));
    if (lastColumn) cells.push({ child: lastColumn.cell(row) ?? "", isText: true });
    return gridRow(cells, actionOf?.(row), row === this.current);
  }

  draw() {
    const kept = this.order.filter(this.isKept);
    this.lines = new Map(kept.slice(0, this.limit).map((row) => [row, this.lineOf(row)]));
    fill(this.body, ...this.lines.values());
    this.more.textContent = `Show more of ${counted(kept.length, "row")}`;
    this.more.hidden = kept.length <= this.limit;
    return kept.length;
  }
}
