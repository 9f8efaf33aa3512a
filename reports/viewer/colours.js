// Gives each command, call or context a colour, and reads the theme's colours from the style sheet.

/** How many names or contexts have a colour to themselves. */
export const NAMED_COLOURS = 8;

export const PALETTE = [
  // After Okabe and Ito, so that readers with any common colour blindness can tell them apart.
  ...["#5b9fe3", "#eda426", "#35b794", "#d886b6", "#95d3f3", "#e57a45", "#d9cd4f", "#a79bea"],
  // All others share these greys, so that none is taken for one that the legend names.
  ...["#b4bcc9", "#c9bfae", "#a9b8b0", "#c4b4bd", "#9ca3ad"],
  // Those of PHASE_COLOURS.
  ...["#f0484f", "#c3c8d1", "#b9c6da"],
];
const GREYS = 5;

/**
 * On a thread's or a display's own lane, whose a span is says less than what state it is.
 * @type {Record<string, number | undefined>} indexes of PALETTE
 */
export const PHASE_COLOURS = {
  runnable: NAMED_COLOURS + GREYS,
  blocked: NAMED_COLOURS + GREYS + 1,
  frame: NAMED_COLOURS + GREYS + 2,
  vblank: NAMED_COLOURS + GREYS + 2,
};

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
  "path",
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
    /** By style: its phase's colour, or 0. */
    this.fixed = Uint8Array.from(
      trace.lists.styles.phase,
      (number) => PHASE_COLOURS[trace.summary.phases[number].name] ?? 0,
    );
    const weights = this.weigh();
    /** The keys in use, the weightiest first, so that those get different colours. */
    this.ranking = Uint32Array.from(weights.keys())
      .filter((key) => weights[key] > 0)
      .sort((a, b) => weights[b] - weights[a]);
    this.byKey = new Uint8Array(weights.length);
    this.ranking.forEach(
      (key, rank) =>
        (this.byKey[key] = rank < NAMED_COLOURS ? rank : NAMED_COLOURS + (rank % GREYS)),
    );
  }

  /** Time on an engine or a CPU counts most, then time in other work, and least the phases around it. */
  weigh() {
    const { trace } = this;
    const { start, end } = trace.repaired;
    const { phases } = trace.summary;
    const perNs = Float64Array.from(trace.lists.styles.phase, (number, style) => {
      const { name, depth } = phases[number];
      if (this.fixed[style]) return 0;
      return name === "execute" || name === "running" ? 1 : depth ? 1e-24 : 1e-12;
    });
    const weights = new Float64Array(trace.names.length + trace.lists.tracks.length);
    for (let span = 0; span < trace.count; span++)
      weights[this.keyOf(span)] += perNs[trace.style[span]] * (1 + end[span] - start[span]);
    return weights;
  }

  /** @param {number} span */
  keyOf(span) {
    const { lists, names, style, place } = this.trace;
    return lists.styles.name[style[span]] || names.length + lists.places.track[place[span]];
  }

  /**
   * The index of a span's colour in PALETTE.
   * @param {number} span
   */
  of(span) {
    return this.fixed[this.trace.style[span]] || this.byKey[this.keyOf(span)];
  }

  /** @param {number} key */
  titleOfKey(key) {
    const { names, lists } = this.trace;
    const track = lists.tracks[key - names.length];
    if (!track) return names[key];
    const own = track.title === `${track.noun} ${track.name}` ? track.name : track.title;
    return track.process?.name ? `${track.process.name} · ${own}` : track.title;
  }
}
