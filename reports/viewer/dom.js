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
 * @param {Child} text
 * @param {() => void} onclick
 * @param {string} [key] what focus.js knows it by, once it has been drawn anew
 */
export function link(text, onclick, key = String(text)) {
  const button = el("button", { className: "link", onclick }, text);
  button.dataset.key = key;
  return button;
}

/**
 * A row of a table. Figures align to the right.
 * @param {{child: Child, isText?: boolean}[]} cells
 * @param {(() => void) | null} [choose] what a click or Enter does
 * @param {boolean} [isCurrent]
 */
export function gridRow(cells, choose, isCurrent) {
  const cell = (/** @type {(typeof cells)[0]} */ { child, isText }) => {
    const made = el("td", { className: isText ? "text" : "figure" }, child);
    if (typeof child === "string" && child.length > 40) made.title = child;
    return made;
  };
  const line = el("tr", { className: isCurrent ? "current" : "" }, ...cells.map(cell));
  if (!choose) return line;
  line.onkeydown = (event) => {
    const { previousElementSibling: ArrowUp, nextElementSibling: ArrowDown } = line;
    if (event.key === "Enter") choose();
    else if (event.key === "ArrowUp" || event.key === "ArrowDown")
      /** @type {HTMLElement | null} */ ({ ArrowUp, ArrowDown }[event.key])?.focus();
    else return;
    event.preventDefault();
  };
  return Object.assign(line, { onclick: choose, tabIndex: 0 });
}

/**
 * A short table in a fixed order.
 * @param {{title: string, isText?: boolean}[]} columns
 * @param {{cells: Child[], choose?: (() => void) | null, isCurrent?: boolean, key?: string}[]} rows
 */
export function grid(columns, rows) {
  const heads = columns.map(({ title, isText }) =>
    el("th", { className: isText ? "text" : "figure" }, title),
  );
  const lines = rows.map(({ cells, choose, isCurrent, key = "" }) => {
    const line = gridRow(
      cells.map((child, i) => ({ child, isText: columns[i].isText })),
      choose,
      isCurrent,
    );
    line.dataset.key = key;
    return line;
  });
  return el("table", {}, el("thead", {}, el("tr", {}, ...heads)), el("tbody", {}, ...lines));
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
