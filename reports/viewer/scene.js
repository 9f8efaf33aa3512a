// All that is worked out from one set of times, the repaired or the recorded.
import { boundsOf } from "./bounds.js";
import { deviceNoun } from "./format.js";
import { Lanes } from "./lanes.js";
import { sortByStart } from "./order.js";
import { busyPlot } from "./plots.js";
import { Row } from "./row.js";
import { limitsOf } from "./view.js";

/**
 * @typedef {object} Scene
 * @property {Trace} trace
 * @property {import("./colours.js").Colours} colours
 * @property {Times} times
 * @property {Stretch} limits
 * @property {Row} executing every `execute` span
 * @property {import("./bounds.js").Bounds | null} bounds the recorded times have none
 * @property {import("./plots.js").Plot | null} busy
 * @property {Map<string, Lanes>} views
 */

/**
 * @param {Trace} trace
 * @param {Times} times
 * @param {ArrayLike<number>} styles
 */
function* rowOf(trace, times, styles) {
  const spans = yield* trace.spansWith(styles);
  yield* sortByStart(spans, times);
  yield;
  return new Row(times, trace.style, spans, new Uint8Array(styles.length));
}

export class Scenes {
  /**
   * @param {Trace} trace
   * @param {import("./colours.js").Colours} colours
   */
  constructor(trace, colours) {
    this.trace = trace;
    this.colours = colours;
    /** @type {Map<Times, Scene>} */
    this.byTimes = new Map();
  }

  /**
   * @param {Times} times
   * @returns {Job<Scene>}
   */
  *build(times) {
    const { trace, colours } = this;
    const limits = yield* limitsOf(trace, times);
    const executing = yield* rowOf(
      trace,
      times,
      trace.stylesOfPhase((phase) => phase === "execute"),
    );
    const bounds = times === trace.repaired ? yield* boundsOf(trace.lists) : null;
    const [surely, possibly] = [
      bounds?.certain.row ?? executing,
      bounds?.possible.row ?? executing,
    ];
    const title = `${deviceNoun(trace)} busy`;
    const busy = possibly.spans.length ? busyPlot(surely, possibly, title) : null;
    return { trace, colours, times, limits, executing, bounds, busy, views: new Map() };
  }

  /**
   * @param {{raw: boolean, view: string}} choices
   * @returns {Job<Lanes>}
   */
  *lanesFor({ raw, view }) {
    const times = yield* this.trace.timesOf(raw);
    const scene = this.byTimes.get(times) ?? (yield* this.build(times));
    this.byTimes.set(times, scene);
    const lanes = scene.views.get(view) ?? (yield* new Lanes(scene, view).build());
    scene.views.set(view, lanes);
    return lanes;
  }
}
