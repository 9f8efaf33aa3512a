// A test's results from old to new, as a row of bars. Failures differ in height as well as colour.
import { el } from "../viewer/dom.js";
import { counted } from "../viewer/format.js";
import { reportLink, timeOf } from "./links.js";

const MOST_BARS = 40;

/** By the letters of results.h, in the order in which one speaks for a bar of several runs. */
const RESULTS = [
  { letter: "F", className: "failed", words: "failed" },
  { letter: "r", className: "retried", words: "passed on a retry" },
  { letter: "v", className: "victim", words: "victim of a lost device" },
  { letter: ".", className: "passed", words: "passed" },
  { letter: "?", className: "presumed", words: "not named, so presumed passed" },
];

/**
 * @param {string} test
 * @param {string} letters
 * @param {IndexInput[]} inputs one for each letter
 */
function barOf(test, letters, inputs) {
  const { letter, className, words } =
    RESULTS.find((r) => letters.includes(r.letter)) ?? RESULTS[0];
  const input = inputs[letters.lastIndexOf(letter)];
  const count = letters.split(letter).length - 1;
  const share = letters.length > 1 ? ` in ${count} of ${counted(letters.length, "run")}, last` : "";
  const bar = reportLink(input, { test });
  bar.style.setProperty("--share", String(count / letters.length));
  const title = `${words}${share} in ${input.path} ${timeOf(input) ?? ""}`;
  bar.classList.add(className, count < letters.length ? "partly" : "wholly");
  return Object.assign(bar, { title, tabIndex: -1 });
}

/**
 * @param {IndexTest} test
 * @param {IndexInput[]} allInputs
 */
export function stripOf({ name, results, inputs }, allInputs) {
  if (!results || !inputs) return "";
  const runsPerBar = Math.ceil(results.length / MOST_BARS);
  const bars = [];
  for (let end = results.length; end > 0; end -= runsPerBar) {
    const start = Math.max(end - runsPerBar, 0);
    const own = inputs.slice(start, end).map((input) => allInputs[input]);
    bars.unshift(barOf(name, results.slice(start, end), own));
  }
  const ariaLabel = `The last results: ${results.slice(-MOST_BARS)}`;
  return el("span", { className: "strip", role: "group", ariaLabel }, ...bars);
}

export const stripLegend = () =>
  el(
    "p",
    { className: "legend muted" },
    ...RESULTS.map(({ className, words }) =>
      el("span", {}, el("span", { className: "strip" }, el("span", { className })), words),
    ),
  );
