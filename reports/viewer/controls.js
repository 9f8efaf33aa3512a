// The switches above the timeline, and the theme.
import { CHANGED } from "./blocks.js";
import { byId, el, fill } from "./dom.js";
import { PHASES } from "./phases.js";
import { onFrame, state, update } from "./state.js";
import { wholeView, zoom } from "./view.js";

/**
 * A button that is pressed in while `isOn` holds.
 * @param {HTMLElement} button
 * @param {() => boolean} isOn
 * @param {() => Partial<import("./state.js").State>} changes
 */
function bindSwitch(button, isOn, changes) {
  button.onclick = () => update(changes());
  onFrame(() => (button.ariaPressed = String(isOn())));
  return button;
}

/** @param {string} phase */
function phaseSwitch(phase) {
  const isShown = () => !state.hiddenPhases.includes(phase);
  const others = () => state.hiddenPhases.filter((other) => other !== phase);
  return bindSwitch(el("button", { title: PHASES[phase].meaning }, phase), isShown, () => ({
    hiddenPhases: isShown() ? [...others(), phase] : others(),
  }));
}

/** The theme is the system's until the reader chooses. Call this before anything reads colours. */
export function followTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)");
  system.onchange = () => update({ isDark: system.matches });
  update({ isDark: system.matches });
  byId("theme").onclick = () => update({ isDark: !state.isDark });
  onFrame((changed) => {
    if (!changed("isDark")) return;
    document.documentElement.dataset.theme = state.isDark ? "dark" : "light";
    byId("theme").textContent = state.isDark ? "Light" : "Dark";
  });
}

/** @param {Trace} trace */
export function showControls(trace) {
  const { styles, places } = trace.lists;
  byId("views").hidden = !places.engine.some((engine) => engine >= 0);
  bindSwitch(
    byId("by-engine"),
    () => !state.byContext,
    () => ({ byContext: false }),
  );
  bindSwitch(
    byId("by-context"),
    () => state.byContext,
    () => ({ byContext: true }),
  );
  byId("raw").hidden = !styles.fields.some((has) => has & CHANGED);
  bindSwitch(
    byId("raw"),
    () => state.raw,
    () => ({ raw: !state.raw }),
  );
  const phases = trace.summary.phases.filter((_, number) => styles.phase.includes(number));
  fill(byId("phases"), ...phases.map(phaseSwitch)).hidden = phases.length < 2;
  byId("zoom-in").onclick = () => zoom(0.5, 0.5);
  byId("zoom-out").onclick = () => zoom(2, 0.5);
  byId("zoom-all").onclick = () => update(wholeView(trace));
}
