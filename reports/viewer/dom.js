// Builds elements. Text only ever becomes text nodes, so nothing from a trace can be markup.

/** @typedef {Node | string | null | undefined | false} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {Child[]} children
 */
export function el(tag, properties = {}, ...children) {
  return fill(Object.assign(document.createElement(tag), properties), ...children);
}

/**
 * Replaces an element's children, leaving out those that are empty.
 * @template {Element} Parent
 * @param {Parent} parent
 * @param {Child[]} children
 */
export function fill(parent, ...children) {
  parent.replaceChildren(.../** @type {(Node | string)[]} */ (children.filter(Boolean)));
  return parent;
}

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} id */
export const canvasById = (id) => /** @type {HTMLCanvasElement} */ (byId(id));

/** @param {HTMLCanvasElement} canvas */
export const penOf = (canvas) => /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));

/** @param {Child[]} children */
export const muted = (...children) => el("span", { className: "muted" }, ...children);

/**
 * A button that looks like a link.
 * @param {string} text
 * @param {() => void} onclick
 */
export const link = (text, onclick) => el("button", { className: "link", onclick }, text);

/**
 * A table whose rows can be chosen. A column's title is a string; figures align to the right.
 * @param {{title: Child, isText?: boolean}[]} columns
 * @param {{cells: Child[], choose?: (() => void) | null, isCurrent?: boolean}[]} rows
 */
export function grid(columns, rows) {
  const cell = (/** @type {"td" | "th"} */ tag, /** @type {Child} */ child, i = 0) => {
    const made = el(tag, { className: columns[i].isText ? "text" : "figure" }, child);
    if (typeof child === "string" && child.length > 40) made.title = child;
    return made;
  };
  const lines = rows.map(({ cells, choose, isCurrent }) => {
    const line = el("tr", {}, ...cells.map((child, i) => cell("td", child, i)));
    line.classList.toggle("current", Boolean(isCurrent));
    if (!choose) return line;
    line.onkeydown = (event) => void (event.key === "Enter" && choose());
    return Object.assign(line, { onclick: choose, tabIndex: 0 });
  });
  const head = el("tr", {}, ...columns.map(({ title }, i) => cell("th", title, i)));
  return el("table", {}, el("thead", {}, head), el("tbody", {}, ...lines));
}

/**
 * Follows the pointer from a press until it is released.
 * @param {PointerEvent} press
 * @param {(event: PointerEvent) => void} onMove
 */
export function drag(press, onMove) {
  const dragging = new AbortController();
  const { signal } = dragging;
  press.preventDefault();
  addEventListener("pointermove", onMove, { signal });
  addEventListener("pointerup", () => dragging.abort(), { signal });
  addEventListener("pointercancel", () => dragging.abort(), { signal });
}
