// The page of a diff or a trend: its inputs and headline, a plot for each change, and its tables.
import { chosen, fragmentWith } from "../index/fragment.js";
import tableStyles from "../index/page.css";
import { Section, hasWords } from "../index/section.js";
import { byId, el, fill, link, muted } from "../viewer/dom.js";
import { counted } from "../viewer/format.js";
import { distributionCards } from "./distributions.js";
import { historyCards } from "./history.js";
import styles from "./page.css";
import { plainSection } from "../index/plain.js";

const FIRST_PLOTS = 6;

/** @type {ChangeReport & Record<string, Record<string, Value>[]>} */
const report = JSON.parse(byId("data").textContent ?? "");
const box = /** @type {HTMLInputElement} */ (byId("filter"));
const cards = report.command === "diff" ? distributionCards(report) : historyCards(report);
const plots = el("div", { id: "plots" });
const morePlots = el("p");
const sections = report.tables.map(
  (table) => new Section(plainSection({ ...table, rows: report[table.key] }), choose),
);

function show() {
  const keys = chosen();
  const filter = (keys.get("filter") ?? "").trim().toLowerCase();
  const words = filter.split(/\s+/);
  const kept = cards.filter(({ text }) => hasWords(words, text.toLowerCase()));
  const limit = Number(keys.get("plots")) || FIRST_PLOTS;
  const more = () => choose({ plots: String(4 * limit) });
  fill(plots, ...kept.slice(0, limit).map((card) => card.draw()));
  fill(
    morePlots,
    kept.length > limit && link(`Show more of ${counted(kept.length, "plot")}`, more),
  );
  for (const section of sections) section.show({ filter, words, test: null, failure: null }, keys);
}

/** @param {import("../index/fragment.js").Changes} changes */
function choose(changes) {
  history.replaceState(null, "", fragmentWith(changes));
  show();
}

function followFragment() {
  box.value = chosen().get("filter") ?? "";
  show();
}

/** @returns {NonNullable<ChangeReport["inputs"]>} */
const endsOfTrend = (runs = report.runs ?? []) => [
  { title: "Oldest", name: runs[0].path, warnings: [] },
  { title: "Newest", name: runs[runs.length - 1].path, warnings: [] },
];

const inputs = report.inputs ?? endsOfTrend();
document.head.append(el("style", {}, tableStyles, styles));
byId("title").textContent = `gtline ${report.command}`;
document.title = `gtline ${report.command}: ${inputs.map(({ name }) => name).join(" → ")}`;
byId("title").after(
  ...inputs.map(({ title, name, warnings }) =>
    el(
      "p",
      { className: "input" },
      muted(title),
      el("code", {}, name),
      ...warnings.map((warning) => el("span", { className: "warning" }, warning)),
    ),
  ),
);
fill(byId("headline"), ...report.headline.split("\n").map((line) => el("span", {}, line)));
byId("tables").append(plots, morePlots, ...sections.map(({ node }) => node));
byId("jumps").append(...sections.map(({ jump }) => jump));
box.oninput = () => choose({ filter: box.value });
addEventListener("hashchange", followFragment);
followFragment();
document.documentElement.dataset.state = "ready";
