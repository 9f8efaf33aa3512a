// Gives each command, call or context a colour, and reads the theme's colours from the style sheet.
import { uncapitalised } from "./format.js";

/** After Okabe and Ito, so that readers with any common colour blindness can tell them apart. */
export const PALETTE = [
  "#5b9fe3",
  "#eda426",
  "#35b794",
  "#d886b6",
  "#95d3f3",
  "#e57a45",
  "#d9cd4f",
  "#a79bea",
];

const THEME_COLOURS = /** @type {const} */ ([
  "page",
  "raised",
  "grid",
  "line",
  "ink",
  "muted",
  "accent",
  "plot",
  "warning",
  "error",
]);

/** @typedef {Record<(typeof THEME_COLOURS)[number], string>} Theme */

export function readTheme() {
  const style = getComputedStyle(document.documentElement);
  const entries = THEME_COLOURS.map((name) => [name, style.getPropertyValue(`--${name}`).trim()]);
  return /** @type {Theme} */ (Object.fromEntries(entries));
}

/** Named work is coloured by its name, and the rest by its context. These are its keys. */
export class Colours {
  /** @param {Trace} trace */
  constructor(trace) {
    this.trace = trace;
    const weights = this.weigh();
    /** The keys in use, the weightiest first, so that those get different colours. */
    this.ranking = Uint32Array.from(weights.keys())
      .filter((key) => weights[key] > 0)
      .sort((a, b) => weights[b] - weights[a]);
    this.byKey = new Uint8Array(weights.length);
    this.ranking.forEach((key, rank) => (this.byKey[key] = rank % PALETTE.length));
  }

  /** Time on an engine counts most, and then the number of spans. */
  weigh() {
    const { trace } = this;
    const { start, end } = trace.repaired;
    const executes = trace.stylesOfPhase((phase) => phase === "execute");
    const weights = new Float64Array(trace.names.length + trace.lists.contexts.length);
    for (let span = 0; span < trace.count; span++)
      weights[this.keyOf(span)] += executes[trace.style[span]] ? 1 + end[span] - start[span] : 1e-3;
    return weights;
  }

  /** @param {number} span */
  keyOf(span) {
    const { lists, names, style, place } = this.trace;
    return lists.styles.name[style[span]] || names.length + lists.places.context[place[span]];
  }

  /**
   * The index of a span's colour in PALETTE.
   * @param {number} span
   */
  of(span) {
    return this.byKey[this.keyOf(span)];
  }

  /** @param {number} key */
  titleOfKey(key) {
    const { names, lists } = this.trace;
    const context = lists.contexts[key - names.length];
    if (!context) return names[key];
    return context.process?.name
      ? `${context.process.name} (${uncapitalised(context.title)})`
      : context.title;
  }
}
