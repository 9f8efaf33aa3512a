// The index's links: to a test's or a failure's rows, and to a report.
import { el } from "../viewer/dom.js";
import { fragmentWith, only } from "./fragment.js";

/** @typedef {import("../viewer/dom.js").Child} Child */
/** @typedef {{test?: string | null, id?: string}} Subject a failure, or only a test */

/**
 * @param {Record<string, string>} choice
 * @param {Child[]} children
 */
export const choiceLink = (choice, ...children) =>
  el("a", { href: fragmentWith(only(choice)) }, ...children);

/**
 * A link to an input's report, which then shows the subject and leads back here.
 * @param {IndexInput} input
 * @param {Subject} subject
 * @param {Child[]} children
 */
export function reportLink({ report }, { test, id }, ...children) {
  if (!report) return el("span", {}, ...children);
  const parts = report.split("/");
  const keys = new URLSearchParams({ index: String(parts.length - 1) });
  if (test) keys.set("test", test);
  if (id) keys.set("failure", id);
  return el("a", { href: `./${parts.map(encodeURIComponent).join("/")}#${keys}` }, ...children);
}

/** @param {IndexInput} input */
export const timeOf = ({ time }) => time?.replace("T", " ").slice(0, 16) ?? null;
