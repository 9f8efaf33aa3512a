// The panel under the timeline: its tabs, and the handle that resizes it.
import { selectionDetails } from "./details.js";
import { byId, drag, el, fill } from "./dom.js";
import { rangeDetails } from "./range.js";
import { spanList } from "./span_table.js";
import { onFrame, state, update } from "./state.js";
import { summaryView } from "./summary.js";
import { TableView } from "./tables.js";

/** Tabs that go through every span wait for the view or the range to come to rest. */
const REST_MS = 120;

/**
 * A tab is made when it is first shown, and again when what it follows has changed.
 * @typedef {(keyof import("./state.js").State)[]} Keys
 * @typedef {object} Tab
 * @property {string} key
 * @property {string} title
 * @property {() => HTMLElement} make
 * @property {Keys} [follows]
 * @property {() => Keys} [trails] what it follows after a rest
 * @property {HTMLElement} [content]
 */

/**
 * @param {import("./matches.js").Stepper} stepper
 * @returns {Tab[]}
 */
function tabsOf(stepper) {
  const { timeline, trace } = stepper;
  return [
    { key: "summary", title: "Summary", make: () => summaryView(stepper) },
    {
      key: "selection",
      title: "Selection",
      make: () => selectionDetails(timeline),
      follows: ["span", "raw"],
    },
    {
      key: "range",
      title: "Range",
      make: () => rangeDetails(timeline),
      follows: ["raw", "hiddenPhases"],
      trails: () => ["range"],
    },
    {
      key: "list",
      title: "List",
      make: () => spanList(stepper),
      follows: ["raw", "hiddenPhases", "matches"],
      trails: () => (state.matches ? ["span"] : ["from", "to", "span"]),
    },
    ...trace.summary.tables.map((table) => ({
      key: `table-${table.key}`,
      title: table.title,
      make: () => new TableView(timeline, table).element,
    })),
  ];
}

/** @param {import("./matches.js").Stepper} stepper */
export function showPanel(stepper) {
  const tabs = tabsOf(stepper);
  const body = byId("panel-body");
  const buttons = tabs.map(({ key, title }) =>
    el("button", { role: "tab", onclick: () => update({ tab: key }) }, title),
  );
  fill(byId("tabs"), ...buttons);
  let timer = 0;

  function show() {
    const tab = tabs.find(({ key }) => key === state.tab) ?? tabs[0];
    clearTimeout(timer);
    buttons.forEach((button, i) => (button.ariaSelected = String(tabs[i] === tab)));
    tab.content ??= tab.make();
    if (body.firstChild === tab.content) return;
    fill(body, tab.content).scrollTop = 0;
    if (tab.key === "list") body.querySelector(".current")?.scrollIntoView({ block: "center" });
  }

  onFrame((changed) => {
    let isDue = changed("tab");
    for (const tab of tabs) {
      const [follows, trails] = [tab.follows, tab.trails?.()].map((keys) =>
        changed(...(keys ?? [])),
      );
      if (follows || trails) tab.content = undefined;
      if (tab.key !== state.tab) continue;
      isDue ||= follows;
      if (trails) clearTimeout(timer);
      if (trails) timer = setTimeout(show, REST_MS);
    }
    if (isDue) show();
  });

  byId("resizer").onpointerdown = (press) => {
    const { offsetHeight, style } = byId("panel");
    drag(press, ({ clientY }) => (style.height = `${offsetHeight + press.clientY - clientY}px`));
  };
}
