// Long names in narrow places. C++ kernels share their first hundred characters, and often their
// last, so a name is shortened to its start and the parts in which it differs from the others.
import { el } from "./dom.js";

/** @typedef {Map<string, [lead: string, ending: string]>} ShortNames */

/** What is kept of any other text that is cut: its last part, or else its last few characters. */
const ENDING = /: [^:]{1,16}$|\/[^/]{1,32}$|.{0,6}$/u;

/** And of a C++ name: its last arguments. */
const CXX_ENDING = /[^<]{0,24}$/u;

/** @type {Map<string, string>} */
let cxxForms = new Map();

/**
 * Takes the forms that the text summary gives to long C++ names. Any cuts are then made in those.
 * @param {Trace} trace
 */
export function useCxxForms({ summary, names }) {
  cxxForms = new Map(summary.shortNames.map(([name, form]) => [names[name], form]));
}

/**
 * Without the prefixes that most Level Zero commands and C++ kernels have.
 * @param {string} name
 */
export const abridged = (name) =>
  (cxxForms.get(name) ?? name).replace(/^zeCommandListAppend(?=.)/, "…").replace(/^void (?=.)/, "");

/**
 * @param {string[]} names
 * @param {(name: string) => string} pieceOf
 */
function groupedBy(names, pieceOf) {
  /** @type {Map<string, string[]>} */
  const groups = new Map();
  for (const name of names) {
    const piece = pieceOf(name);
    if (!groups.get(piece)?.push(name)) groups.set(piece, [name]);
  }
  return groups;
}

/**
 * The start of the word in which some names first differ, if it is near.
 * @param {string[]} names two or more, which agree up to `from`
 * @param {number} from
 * @param {number} reach
 */
function firstDifference([first, ...others], from, reach) {
  let at = from;
  while (others.every((other) => other[at] === first[at])) at++;
  const before = first.slice(Math.max(from, at - reach), at);
  return at - (/[a-z\d]*$/i.exec(before)?.[0].length ?? 0);
}

/**
 * @param {string[]} names
 * @param {number} width
 * @returns {ShortNames}
 */
function cutNames(names, width) {
  const head = Math.ceil(0.55 * width);
  const step = Math.ceil(0.35 * width);
  const long = [...new Set(names)].filter((name) => abridged(name).length > width);
  const headOf = (/** @type {string} */ name) =>
    name.slice(0, head + name.length - abridged(name).length);
  const pending = [...groupedBy(long, headOf)].map(([last, group]) => ({
    group,
    from: last.length,
    lead: "",
    last,
  }));
  /** @type {ShortNames} */
  const short = new Map();
  for (const { group, from, lead, last } of pending) {
    const [name] = group;
    if (group.length > 1) {
      const start = firstDifference(group, from, step >> 1);
      const gap = start > from ? "…" : "";
      for (const [piece, part] of groupedBy(group, (own) => own.slice(start, start + step)))
        pending.push({ group: part, from: start + step, lead: lead + last + gap, last: piece });
    } else if (lead) short.set(name, [abridged(lead), from < name.length ? `${last}…` : last]);
    else if (name.endsWith(")")) short.set(name, [`${abridged(name).slice(0, width)}…`, ""]);
    else short.set(name, [`${abridged(name).slice(0, width - step)}…`, name.slice(1 - step)]);
  }
  return short;
}

/**
 * Short forms of those `names` that are longer than `width`. No two are the same.
 * @param {Iterable<string>} names
 * @param {number} width in characters; a name that differs in many places takes more
 * @returns {ShortNames}
 */
export function shortNames(names, width) {
  const forms = new Map(Array.from(names, (name) => [name, cxxForms.get(name) ?? name]));
  const cut = cutNames([...forms.values()], width);
  /** @type {ShortNames} */
  const short = new Map();
  for (const [name, form] of forms) {
    const at = form.search(CXX_ENDING);
    const parts = cut.get(form) ?? (form !== name && [form.slice(0, at), form.slice(at)]);
    if (parts) short.set(name, parts);
  }
  return short;
}

/**
 * A text in two parts, of which the style sheet cuts the first if there is no room for both.
 * @param {string} text
 * @param {ShortNames} [short]
 * @param {number} [fits] so many characters always fit, and stay in one piece to be found and copied
 */
export function cuttable(text, short, fits = 16) {
  const cut = text.search(ENDING);
  const parts =
    short?.get(text) ?? (text.length > fits ? [text.slice(0, cut), text.slice(cut)] : [text]);
  return el(
    "span",
    { className: "cuttable", title: text },
    ...parts.map((part) => el("span", {}, part)),
  );
}
