// Draws the tables that page.c describes. The URL's fragment holds the filter.

/** @typedef {string | number | null} Value */
/** @typedef {Record<string, Value>} Row */
/** @typedef {{key: string, title: string, unit: keyof typeof formats}} Column */
/** @typedef {{title: string, columns: Column[], rows: Row[]}} Table */

// As in page.h.
const LINK_KEY = "report";
const FILTER_KEY = "tag";

const ROWS_AT_ONCE = 1000;
const LONG_TEXT = 32;
const BAD_WORDS = new Set(["failed", "slower"]);

const plain = new Intl.NumberFormat("en-US");
const rounded = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 3 });
const collator = new Intl.Collator("en-US", { numeric: true });

/** @param {number} ns */
function duration(ns) {
  const units = ["ns", "µs", "ms", "s"];
  let unit = 0;
  for (; Math.abs(ns) >= 999.5 && unit + 1 < units.length; unit++) ns /= 1000;
  return `${rounded.format(ns)} ${units[unit]}`;
}

/** @satisfies {Record<string, (value: Value) => string>} */
const formats = {
  text: (value) => String(value),
  number: (value) => plain.format(Number(value)),
  ns: (value) => duration(Number(value)),
  percent: (value) => `${Number(value).toFixed(2)}%`,
};

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 */
function element(tag, properties = {}, children = []) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} filter */
const fragmentFor = (filter) => `#${new URLSearchParams({ filter })}`;

/** @param {Row} row @param {Column} column */
const textOf = (row, { key, unit }) => (row[key] === null ? "" : formats[unit](row[key]));

/** @param {Row} row @param {Column} column @param {boolean} isFirst */
function linkOf(row, column, isFirst) {
  if (column.key === FILTER_KEY) return fragmentFor(textOf(row, column));
  if (!isFirst || !row[LINK_KEY]) return null;
  return `./${String(row[LINK_KEY]).split("/").map(encodeURIComponent).join("/")}`;
}

/** @param {Row} row @param {Column} column @param {boolean} isFirst */
function drawCell(row, column, isFirst) {
  const text = textOf(row, column);
  const href = linkOf(row, column, isFirst);
  const cell = element("td", { className: column.unit }, [
    href ? element("a", { href }, [text]) : text,
  ]);
  cell.classList.toggle("long", text.length > LONG_TEXT);
  cell.classList.toggle("bad", BAD_WORDS.has(text));
  return cell;
}

/**
 * Unknown values come last in either direction.
 * @param {Value} a @param {Value} b @param {number} direction
 */
function compare(a, b, direction) {
  if (a === null || b === null) return Number(a === null) - Number(b === null);
  return direction * (typeof a === "string" ? collator.compare(a, String(b)) : a - Number(b));
}

class TableView {
  /** @param {Table} table */
  constructor({ title, columns, rows }) {
    this.title = title;
    this.columns = columns.filter(({ key }) => rows.some((row) => row[key] !== null));
    this.entries = rows.map((row) => ({
      row,
      text: this.columns
        .map((column) => textOf(row, column))
        .join("\n")
        .toLowerCase(),
    }));
    /** @type {string[]} */
    this.words = [];
    this.limit = ROWS_AT_ONCE;
    this.heading = element("h2");
    this.headers = this.columns.map((column) => this.drawHeader(column));
    this.body = element("tbody");
    this.more = element("button", { onclick: () => this.showMore() }, ["Show more"]);
    this.node = element("section", {}, [
      this.heading,
      element("table", {}, [element("thead", {}, [element("tr", {}, this.headers)]), this.body]),
      this.more,
    ]);
  }

  /** @param {Column} column @returns {HTMLElement} */
  drawHeader(column) {
    const header = element("th", { className: column.unit, scope: "col" }, [
      element("button", {}, [column.title]),
    ]);
    header.onclick = () => this.sort(column, header);
    return header;
  }

  /** @param {Column} column @param {HTMLElement} header */
  sort({ key, unit }, header) {
    const rising = header.ariaSort ? header.ariaSort === "descending" : unit === "text";
    for (const other of this.headers) other.ariaSort = null;
    header.ariaSort = rising ? "ascending" : "descending";
    this.entries.sort((a, b) => compare(a.row[key], b.row[key], rising ? 1 : -1));
    this.draw();
  }

  /** @param {string[]} words Each must occur in a row. */
  filter(words) {
    this.words = words;
    this.limit = ROWS_AT_ONCE;
    this.draw();
  }

  showMore() {
    this.limit += ROWS_AT_ONCE;
    this.draw();
  }

  draw() {
    const found = this.entries.filter(({ text }) => this.words.every((w) => text.includes(w)));
    const share = found.length < this.entries.length ? `${plain.format(found.length)} of ` : "";
    this.heading.textContent = `${this.title} (${share}${plain.format(this.entries.length)})`;
    this.body.replaceChildren();
    for (const { row } of found.slice(0, this.limit)) {
      const cells = this.columns.map((column, i) => drawCell(row, column, i === 0));
      this.body.append(element("tr", {}, cells));
    }
    this.more.hidden = found.length <= this.limit;
  }
}

/** @type {{title: string, headline: string, tables: Table[]}} */
const data = JSON.parse(byId("data").textContent ?? "");
const views = data.tables.map((table) => new TableView(table));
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
