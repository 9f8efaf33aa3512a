// A table under its title, with a link to it for the page's header.
import { DataTable } from "../viewer/data_table.js";
import { el } from "../viewer/dom.js";
import { formatCount } from "../viewer/format.js";

/**
 * @typedef {object} Query
 * @property {string} filter in lower case
 * @property {string[]} words of the filter
 * @property {string | null} test
 * @property {string | null} failure its id
 *
 * @typedef {import("../viewer/data_table.js").TableData & {
 *   title: string, isKept: (row: number, query: Query) => boolean}} SectionData
 */

/**
 * Whether each word is in one of the texts.
 * @param {string[]} words
 * @param {string[]} texts
 */
export const hasWords = (words, ...texts) =>
  words.every((word) => texts.some((text) => text.includes(word)));

/** What a filter is compared with. */
export const searchable = (/** @type {(Value | undefined)[]} */ values) =>
  values.join("\n").toLowerCase();

/**
 * A name that may wrap after a slash or its suite, and nowhere else.
 * @param {string} name
 */
export function wrappable(name) {
  const parts = name.split(/(?<=[/\\]|:: )/).flatMap((part) => [el("span", {}, part), el("wbr")]);
  return el("span", { className: "name" }, ...parts);
}

export class Section {
  /**
   * @param {SectionData} data
   * @param {(changes: Record<string, string>) => void} choose
   */
  constructor(data, choose) {
    this.data = data;
    this.sortKey = `sort-${data.title.toLowerCase().replace(/\W+/g, "-")}`;
    this.table = new DataTable({ ...data, onSort: (sort) => choose({ [this.sortKey]: sort }) });
    this.heading = el("h2");
    /** @type {HTMLElement} */
    this.node = el("section", {}, this.heading, this.table.element);
    this.jump = el("button", { className: "link", onclick: () => this.node.scrollIntoView() });
  }

  /** @param {Query} query @param {URLSearchParams} keys */
  show(query, keys) {
    const { title, rowCount, isKept } = this.data;
    const sort = keys.get(this.sortKey) ?? "";
    if (sort !== this.table.sort) this.table.sortBy(sort);
    const found = this.table.keep((row) => isKept(row, query));
    const count = `${found < rowCount ? `${formatCount(found)} of ` : ""}${formatCount(rowCount)}`;
    this.heading.textContent = `${title} (${count})`;
    this.jump.textContent = `${title}: ${count}`;
    this.table.element.hidden = !found;
  }
}
