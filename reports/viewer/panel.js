// The panel under the timeline: its tabs, and the handle that resizes it.
import { selectionDetails } from "./details.js";
import { byId, drag, el, fill } from "./dom.js";
import { restoreFocus } from "./focus.js";
import { Runner } from "./jobs.js";
import { rangeDetails } from "./range.js";
import { spanList } from "./span_table.js";
import { onFrame, state, update, updateEntry } from "./state.js";
import { summaryView } from "./summary.js";
import { tableView } from "./tables.js";
import { verdictLineCount } from "./verdict.js";

/** Sheets that go through every span wait for the view or the range to come to rest. */
const REST_MS = 120;

/**
 * What a tab, or one of the tables, shows. It is made when it is first shown, and again when what
 * it follows has changed.
 * @typedef {(keyof import("./state.js").State)[]} Keys
 * @typedef {object} Sheet
 * @property {string} key
 * @property {string} title
 * @property {() => HTMLElement | Job<HTMLElement>} make
 * @property {Keys} [follows]
 * @property {() => Keys} [trails] what it follows after a rest
 * @property {HTMLElement} [content]
 */

/**
 * @param {import("./matches.js").Stepper} stepper
 * @returns {Sheet[]}
 */
function sheetsOf(stepper) {
  const { timeline } = stepper;
  return [
    {
      key: "summary",
      title: "Summary",
      make: () => summaryView(stepper),
      follows: ["more", "path"],
    },
    {
      key: "selection",
      title: "Selection",
      make: () => selectionDetails(stepper),
      follows: ["span", "times", "more"],
    },
    {
      key: "range",
      title: "Range",
      make: () => rangeDetails(timeline),
      follows: ["times", "hiddenPhases"],
      trails: () => ["range"],
    },
    {
      key: "list",
      title: "List",
      make: () => spanList(stepper),
      follows: ["times", "hiddenPhases", "matches", "listFrom"],
      trails: () => (state.matches ? ["span"] : ["from", "to", "span"]),
    },
  ];
}

/**
 * Fills a list of tabs, between which the arrow keys move. Returns what marks the chosen one.
 * @param {HTMLElement} list
 * @param {{key: string, title: string}[]} tabs
 * @param {(key: string) => void} choose
 */
function tabList(list, tabs, choose) {
  const [back, on] =
    list.ariaOrientation === "vertical" ? ["ArrowUp", "ArrowDown"] : ["ArrowLeft", "ArrowRight"];
  const buttons = tabs.map(({ key, title }, i) => {
    const onkeydown = (/** @type {KeyboardEvent} */ event) => {
      if (event.key !== back && event.key !== on) return;
      const next = (i + (event.key === on ? 1 : tabs.length - 1)) % tabs.length;
      event.preventDefault();
      buttons[next].focus();
      choose(tabs[next].key);
    };
    return el("button", { role: "tab", value: key, onclick: () => choose(key), onkeydown }, title);
  });
  fill(list, ...buttons);
  return (/** @type {string} */ key) => {
    for (const button of buttons) {
      const isChosen = button.value === key;
      if (isChosen && button.ariaSelected !== "true") button.scrollIntoView({ block: "nearest" });
      Object.assign(button, { ariaSelected: String(isChosen), tabIndex: isChosen ? 0 : -1 });
    }
  };
}

/** @param {Sheet} sheet */
function* contentOf(sheet) {
  const made = sheet.content ?? sheet.make();
  return made instanceof HTMLElement ? made : yield* made;
}

/** @param {import("./matches.js").Stepper} stepper */
export function showPanel(stepper) {
  const sheets = sheetsOf(stepper);
  /** @type {Sheet[]} */
  const tables = stepper.trace.summary.tables.map((table) => ({
    key: table.key,
    title: table.title,
    make: () => tableView(stepper, table),
  }));
  const tabs = tables.length ? [...sheets, { key: "tables", title: "Tables" }] : sheets;
  const markTab = tabList(byId("tabs"), tabs, (tab) => update({ tab }));
  const markTable = tabList(byId("table-list"), tables, (table) => update({ table }));
  const body = byId("panel-body");
  const runner = new Runner();
  let shown = sheets[0];

  /**
   * @param {Sheet} sheet
   * @param {HTMLElement} content
   */
  function show(sheet, content) {
    const isNew = content !== sheet.content;
    sheet.content = content;
    shown = sheet;
    if (body.firstChild !== content) fill(body, content);
    body.scrollTop = state.scrolls[sheet.key] ?? 0;
    if (isNew && sheet.key === "list")
      body.querySelector(".current")?.scrollIntoView({ block: "nearest" });
    restoreFocus();
  }

  body.onscroll = () => {
    const top = Math.round(body.scrollTop);
    if (top !== (state.scrolls[shown.key] ?? 0)) updateEntry("scrolls", shown.key, top);
  };

  onFrame((changed) => {
    const [among, key] =
      state.tab === "tables" && tables.length ? [tables, state.table] : [sheets, state.tab];
    const sheet = among.find((other) => other.key === key) ?? among[0];
    const isDue = changed("tab", "table", ...(sheet.follows ?? []));
    const isTrailing = changed(...(sheet.trails?.() ?? []));
    for (const other of sheets)
      if (changed(...(other.follows ?? []), ...(other.trails?.() ?? []))) other.content = undefined;
    byId("table-list").hidden = among !== tables;
    markTab(among === tables ? "tables" : sheet.key);
    if (among === tables) markTable(sheet.key);
    if (isDue || isTrailing)
      runner.start(contentOf(sheet), (content) => show(sheet, content), isDue ? 0 : REST_MS);
    else if (changed("scrolls") && !runner.isRunning)
      body.scrollTop = state.scrolls[sheet.key] ?? 0;
  });
}

/**
 * Call it before the timeline is made, since that takes the room that is left.
 * @param {Trace} trace
 */
export function followPanelHeight(trace) {
  const panel = byId("panel");
  panel.style.setProperty("--verdict-lines", String(verdictLineCount(trace)));
  onFrame(() => (panel.style.height = state.panelHeight ? `${state.panelHeight}px` : ""));
  byId("resizer").onpointerdown = (press) => {
    const { offsetHeight } = panel;
    drag(press, ({ clientY }) =>
      update({ panelHeight: Math.max(1, Math.round(offsetHeight + press.clientY - clientY)) }),
    );
  };
}
