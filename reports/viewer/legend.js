// The legend under the lanes, which says what colours, patterns and signs mean in this trace.
import { NAMED_COLOURS, PALETTE, PHASE_COLOURS } from "./colours.js";
import { byId, el, fill, link, muted } from "./dom.js";
import { formatCount } from "./format.js";
import { abridged, cuttable, shortNames } from "./names.js";
import { ERROR, QUALITIES, WARNING, alarmsOf } from "./qualities.js";
import { PATTERNS, Raster, blend, pixelOf } from "./raster.js";
import { onFrame, state, updateEntry } from "./state.js";

const [SWATCH_WIDTH, SWATCH_HEIGHT] = [20, 12];
const LISTED_COLOURS = 200;
/** In characters. */
const [LEAST_NAMED_WIDTH, MOST_NAMED_WIDTH] = [20, 48];
const LISTED_WIDTH = 56;
/** A name has a character for so many pixels of the window, so that all take about two lines. */
const WINDOW_PIXELS_PER_CHARACTER = 40;

/**
 * @param {Node} sign
 * @param {string} text
 * @param {import("./names.js").ShortNames} [short]
 */
const entry = (sign, text, short) =>
  el(
    "span",
    { className: "entry" },
    sign,
    cuttable(short?.has(text) ? text : abridged(text), short),
  );

/**
 * @param {Node} sign
 * @param {string} text
 * @param {string} title
 */
const explained = (sign, text, title) => el("span", { className: "entry", title }, sign, text);

/** @param {string} colour */
function swatch(colour) {
  const element = el("i", { className: "swatch" });
  element.style.background = colour;
  return element;
}

/**
 * @param {import("./colours.js").Theme} theme
 * @param {(x: number, y: number) => boolean} pattern
 */
function patternSwatch(theme, pattern) {
  const raster = new Raster(el("canvas"));
  const solid = pixelOf(theme.plot);
  raster.clear(SWATCH_WIDTH, SWATCH_HEIGHT, solid);
  raster.box(0, SWATCH_WIDTH, 0, SWATCH_HEIGHT, blend(solid, pixelOf(theme.page), 0.3), pattern);
  raster.show();
  return raster.canvas;
}

/** @param {import("./timeline.js").Timeline} timeline */
function signs({ trace, theme }) {
  const alarms = alarmsOf(trace);
  const sign = (/** @type {string} */ className) => el("i", { className });
  return [
    ...trace.summary.phases.map(({ name, meaning }, number) => {
      const isState = name === "runnable" || name === "blocked";
      if (!isState || !trace.lists.styles.phase.includes(number)) return null;
      return explained(swatch(PALETTE[PHASE_COLOURS[name] ?? 0]), name, meaning);
    }),
    ...trace.summary.qualities.map((quality, number) => {
      const pattern = PATTERNS[quality];
      if (!pattern || !trace.lists.styles.quality.includes(number)) return null;
      return explained(patternSwatch(theme, pattern), quality, QUALITIES[quality]);
    }),
    alarms.includes(WARNING) &&
      explained(sign("flag warning"), "flagged", "Repaired, or named in a warning"),
    alarms.includes(ERROR) && explained(sign("flag error"), "error", "Named in an error"),
  ];
}

/**
 * Every colour's owner, the weightiest first. Each leads to its longest span.
 * @param {import("./timeline.js").Timeline} timeline
 */
function fullLegend({ trace, painter: { colours }, guide }) {
  const keys = [...colours.ranking.subarray(0, LISTED_COLOURS)];
  const short = shortNames(
    keys.map((key) => colours.titleOfKey(key)),
    LISTED_WIDTH,
  );
  function showLongest(/** @type {number} */ key) {
    const weight = (/** @type {number} */ span) =>
      trace.phaseOf(span).depth ? -1 : trace.durationOf(span);
    let best = -1;
    for (let span = 0; span < trace.count; span++)
      if (colours.keyOf(span) === key && (best < 0 || weight(span) > weight(best))) best = span;
    guide.visit(best);
  }
  return [
    ...keys.map((key) =>
      link(
        entry(swatch(PALETTE[colours.byKey[key]]), colours.titleOfKey(key), short),
        () => showLongest(key),
        `colour-${key}`,
      ),
    ),
    colours.ranking.length > keys.length &&
      muted(`and ${formatCount(colours.ranking.length - keys.length)} lighter ones`),
  ];
}

/** @param {import("./timeline.js").Timeline} timeline */
export function showLegend(timeline) {
  const { colours } = timeline.painter;
  const titles = Array.from(colours.ranking.subarray(0, NAMED_COLOURS), (key) =>
    colours.titleOfKey(key),
  );
  const width = Math.floor(innerWidth / WINDOW_PIXELS_PER_CHARACTER);
  const short = shortNames(titles, Math.max(LEAST_NAMED_WIDTH, Math.min(width, MOST_NAMED_WIDTH)));
  const others = colours.ranking.length - titles.length;
  const more = link(
    entry(swatch(PALETTE[NAMED_COLOURS]), `+${formatCount(others)} more`),
    () => updateEntry("more", "legend", Number(!state.more.legend)),
    "legend",
  );
  more.hidden = !others;
  fill(
    byId("legend-colours"),
    ...titles.map((title, rank) => entry(swatch(PALETTE[rank]), title, short)),
    more,
  );
  const showSigns = () => fill(byId("legend-signs"), ...signs(timeline));
  // The lanes are measured before this part's first frame, and the signs can add a line.
  showSigns();
  onFrame((changed) => {
    const list = byId("legend-list");
    if (changed("isDark")) showSigns();
    list.hidden = !state.more.legend;
    more.ariaExpanded = String(!list.hidden);
    if (!list.hidden && !list.firstChild) fill(list, ...fullLegend(timeline));
  });
}
