// The page of a batch: a header with a filter, and a section for each table.
import { byId, el, fill } from "../viewer/dom.js";
import { chosen, fragmentWith, only } from "./fragment.js";
import { jobSections, missingRanks } from "./jobs.js";
import styles from "./page.css";
import { Section } from "./section.js";
import { stripLegend } from "./strip.js";
import { Triage } from "./triage.js";

/** @type {{title: string, headline: string, index: Index, jobTables: import("./jobs.js").JobTable[]}} */
const data = JSON.parse(byId("data").textContent ?? "");
const box = /** @type {HTMLInputElement} */ (byId("filter"));
const triage = new Triage(data.index);
const sections = triage
  .sections(jobSections(triage.index, data.jobTables))
  .map((section) => new Section(section, choose));

function show() {
  const keys = chosen();
  const filter = (keys.get("filter") ?? "").trim().toLowerCase();
  const [test, failure] = [keys.get("test"), keys.get("failure")];
  for (const section of sections)
    section.show({ filter, words: filter.split(/\s+/), test, failure }, keys);
  const choice = test ?? (failure && `failure ${failure}`);
  const undo = el("a", { href: fragmentWith(only()) }, "Show all");
  fill(byId("choice"), ...(choice ? [`Only ${choice}. `, undo] : []));
  fill(byId("news"), ...triage.news());
}

/**
 * For changes that Back should not step through one by one.
 * @param {import("./fragment.js").Changes} changes
 */
function choose(changes) {
  history.replaceState(null, "", fragmentWith(changes));
  show();
}

function followFragment() {
  box.value = chosen().get("filter") ?? "";
  show();
}

document.head.append(el("style", {}, styles));
document.title = byId("title").textContent = data.title;
byId("headline").textContent = [
  data.headline,
  ...(data.index ? missingRanks(data.index) : []),
].join("");
byId("tables").append(...sections.map(({ node }) => node));
byId("jumps").append(...sections.map(({ jump }) => jump));
if (data.index.tests.some(({ results }) => results)) sections[0].heading.after(stripLegend());
box.oninput = () => choose({ filter: box.value });
// A link far down the page leaves few rows, which begin at the top. Back restores the position.
byId("tables").onclick = ({ target }) => {
  if (target instanceof Element && target.closest('a[href^="#"]')) setTimeout(scrollTo, 0, 0, 0);
};
addEventListener("hashchange", followFragment);
followFragment();
document.documentElement.dataset.state = "ready";
