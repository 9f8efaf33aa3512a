// The switches above the timeline, and the theme.
import { CHANGED } from "./blocks.js";
import { byId, el, fill } from "./dom.js";
import { ALL } from "./folds.js";
import { zoomAboutSubject } from "./keys.js";
import { viewsOf } from "./lanes.js";
import { hasEngines } from "./lists.js";
import { derive, onFrame, state, update } from "./state.js";
import { wholeView } from "./view.js";

/**
 * A button that is pressed in while `isOn` holds.
 * @param {HTMLElement} button
 * @param {() => boolean} isOn
 * @param {() => void} onclick
 */
function bindSwitch(button, isOn, onclick) {
  onFrame(() => (button.ariaPressed = String(isOn())));
  return Object.assign(button, { onclick });
}

/** @param {Phase} phase */
function phaseSwitch({ name, meaning }) {
  const isShown = () => !state.hiddenPhases.includes(name);
  const others = () => state.hiddenPhases.filter((other) => other !== name);
  return bindSwitch(el("button", { title: meaning }, name), isShown, () =>
    update({ hiddenPhases: isShown() ? [...others(), name] : others() }),
  );
}

/** The theme is the system's until the reader chooses. Call this before anything reads colours. */
export function followTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)");
  system.onchange = () => update();
  byId("theme").onclick = () => update({ theme: state.isDark ? "light" : "dark" });
  onFrame((changed) => {
    derive({ isDark: state.theme ? state.theme === "dark" : system.matches });
    if (!changed("isDark")) return;
    document.documentElement.dataset.theme = state.isDark ? "dark" : "light";
    byId("theme").textContent = state.isDark ? "Light" : "Dark";
  });
}

/** @param {import("./timeline.js").Timeline} timeline */
export function showControls(timeline) {
  const { trace, guide } = timeline;
  const { styles } = trace.lists;
  byId("views").hidden = !hasEngines(trace.lists);
  for (const button of byId("views").querySelectorAll("button")) {
    const view = button.value;
    button.hidden = !viewsOf(trace).includes(view);
    bindSwitch(
      button,
      () => state.view === view,
      () => update({ view, top: "" }),
    );
  }
  byId("raw").hidden = !styles.fields.some((has) => has & CHANGED);
  bindSwitch(
    byId("raw"),
    () => state.raw,
    () => guide.switchTimes(),
  );
  onFrame(() => (byId("raw").ariaBusy = String(state.raw === (trace.times === trace.repaired))));
  const phases = trace.summary.phases.filter((_, number) => styles.phase.includes(number));
  fill(byId("phases"), ...phases.map(phaseSwitch)).hidden = phases.length < 2;
  byId("expand").onclick = () => update({ folds: [state.view, ALL] });
  byId("collapse").onclick = () => update({ folds: [state.view] });
  byId("zoom-in").onclick = () => zoomAboutSubject(timeline, 0.5);
  byId("zoom-out").onclick = () => zoomAboutSubject(timeline, 2);
  byId("zoom-all").onclick = () => update(wholeView(trace));
}
