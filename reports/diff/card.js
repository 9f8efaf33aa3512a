// What the plots share: a card with a caption, SVG shapes, and round numbers for an axis.
import { el, fill, muted } from "../viewer/dom.js";

export const WIDTH = 420;

/**
 * @typedef {object} Card
 * @property {string} text what the filter is compared with
 * @property {() => HTMLElement} draw
 */

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {import("../viewer/dom.js").Child[]} children
 */
export function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, String(value));
  return fill(made, ...children);
}

/** A shape's tooltip. */
export const tip = (/** @type {string} */ text) => shape("title", {}, text);

/** About `count` round numbers from `low` to `high`. @param {number} low @param {number} high */
export function ticksBetween(low, high, count = 4) {
  const rough = (high - low) / count;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, i) => (first + i) * step);
}

/** "12.3% slower", in the colour of its direction. @param {Shift | TrendChange} row */
export function verdictOf({ change, change_percent }) {
  const className = { slower: "bad", faster: "good" }[change];
  if (!className) return muted(change);
  return el("span", { className }, `${Math.abs(change_percent).toFixed(1)}% ${change}`);
}

/**
 * @param {{kind: string, name: string}} subject
 * @param {import("../viewer/dom.js").Child[][]} lines under its name
 * @param {number} height
 * @param {Element[]} shapes
 */
export function card({ kind, name }, lines, height, shapes) {
  const title = el("h3", { title: name }, !name.startsWith(kind) && muted(`${kind} `), name);
  const caption = el("figcaption", {}, title, ...lines.map((line) => el("p", {}, ...line)));
  const attributes = { viewBox: `0 0 ${WIDTH} ${height}`, role: "img", "aria-label": name };
  const plot = shape("svg", attributes);
  for (const each of shapes) plot.append(each);
  return el("figure", {}, caption, plot);
}
