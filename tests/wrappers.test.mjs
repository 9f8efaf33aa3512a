// Whatever a CI system wraps a trace in, the figures are those of the bare trace.
import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { corpusDir, findingTotal, needsCorpus, sample, spansOf, summaryOf } from "./support.mjs";

const each = (wrap) => (text) => text.replace(/\n$/, "").split("\n").map(wrap).join("\n") + "\n";
const stack =
  (...layers) =>
  (text) =>
    layers.reduce((inner, layer) => layer(inner), text);

const stamp = "2026-01-05T10:20:30.1234567Z";
const actions = each(
  (line, i) => `${i % 40 ? "" : "\ufeff"}${stamp} ${i % 9 ? "" : "##[debug]"}${line}`,
);
const gh = (gap) => each((line) => `E2E (Linux, Zen)${gap}UNKNOWN STEP${gap}${stamp} ${line}`);
const box = stack(
  each((line) => `# | ${line}`),
  (text) => `# .---command stderr------------\n${text}# \`-----------------------------\n`,
);
const numbered = each(
  (line, i) => `${String(i + 1).padStart(9)}: ${line.replace(/[ \t]+/g, " ")} `,
);
const dump = (text) => `Input was:\n<<<<<<\n${numbered(text)}>>>>>>\n`;
const windows = each((line) => `${line}\r\r`);
const utf16 = (text) => Buffer.from(`\ufeff${text}`, "utf16le");

const wrappers = {
  actions,
  gh: gh("\t"),
  "gh, pasted": gh("    "),
  jenkins: each((line) => `[2026-01-05T10:20:30.123Z] ${line}`),
  "jenkins page": each((line) => `10:20:30  ${line}`),
  "jenkins notes": each((line) => `\x1b[8mha:////4Kx+AAA=\x1b[0m${line}`),
  colour: each((line) => `\x1b[36;1m${line.replace("trace", "\x1b[37mtrace\x1b[m")}\x1b[0m`),
  "no-break spaces": (text) => text.replaceAll(" ", "\u00a0"),
  windows,
  utf16,
  box,
  "box, copied from the web": stack(
    box,
    each((line) => `  ${line}`),
  ),
  dump,
  "dump without its heading": stack(numbered, box),
  everything: stack(dump, box, gh("\t"), windows, utf16),
};

function assertUnwrapped(text, describe, names = Object.keys(wrappers)) {
  const bare = describe({ input: text });
  for (const name of names) assert.deepEqual(describe({ input: wrappers[name](text) }), bare, name);
}

const rows = (options) => spansOf([], options);

test("a loader log", () => {
  assertUnwrapped(readFileSync(sample("loader/results.log"), "utf8"), rows);
});

test("Unified Runtime's lines and the balance table", () => {
  assertUnwrapped(readFileSync(sample("loader/runtime.log"), "utf8"), (options) =>
    summaryOf([], options),
  );
});

test("a lit log", () => {
  const text = readFileSync(sample("loader/lit.log"), "utf8").replace(/^\S+Z /gm, "");
  const outer = Object.keys(wrappers).filter((name) => !/box|dump|everything/.test(name));
  assertUnwrapped(text, (options) => summaryOf([], options), outer);
});

/** A request from a task, as ftrace prints it. */
const request = (task, i) =>
  ["add", "submit", "in", "out"].map(
    (event, step) =>
      `${task.padStart(16)}-${100 + i}   [001] ....    ${50 + i}.00${step}000: i915_request_${event}: ` +
      `dev=0, engine=0:0, ctx=${i + 1}, seqno=1, prio=0, port=0, completed?=1\n`,
  );
const capture = (...tasks) => tasks.flatMap(request).join("");

test("a tracepoint capture", () => {
  assertUnwrapped(capture("Xorg", "glxgears"), rows);
});

test("a task's name is never taken for a wrapper", () => {
  const tasks = [
    "12: worker",
    "10:20:30 jobs/1",
    "# | x",
    "##[error]name12",
    "#1",
    "<<<<<<",
    "zeFoo(a)",
  ];
  const found = new Set(rows({ input: capture(...tasks) }).map((span) => span.process));
  assert.deepEqual([...found].sort(), tasks.sort());
});

test("a quoted tracepoint is not read twice, and omitted ones are reported", () => {
  const text = capture("Xorg");
  const quoted = `<stdin>:1:1: note: scanning from here\n${text.split("\n")[0]}\n^\n${dump(text)}`;
  assert.deepEqual(summaryOf([], { input: quoted }), summaryOf([], { input: text }));
  const cut = summaryOf([], { input: quoted.replace(">>>>>>", ".\n>>>>>>") });
  assert.equal(findingTotal(cut, "fragment"), 1);
});

const counts = (list, key) => Object.fromEntries(list.map((row) => [key(row), row.count]));

function figures(options) {
  const { calls, errors, leaks } = summaryOf([], options);
  return {
    calls: counts(calls, (row) => row.name),
    errors: counts(errors, (row) => `${row.call} ${row.result}`),
    leaks: counts(leaks, (row) => row.kind),
  };
}

test("the corpus's loader logs give the right answers, bare and wrapped", needsCorpus, () => {
  const dir = join(corpusDir, "ze");
  const names = readdirSync(dir).filter((name) => /^[ab]-.*\.log$/.test(name));
  assert.ok(names.length);
  for (const name of names) {
    const text = readFileSync(join(dir, name), "utf8");
    const truth = JSON.parse(readFileSync(join(dir, name.replace(/log$/, "json"))));
    for (const [call, extra] of Object.entries(truth.log_check.entry_lines_minus_app_calls))
      truth.calls[call] += extra;
    const expected = {
      calls: truth.calls,
      errors: counts(truth.errors, (row) => `${row.api} ${row.result}`),
      // The killed run lost its last calls, some of which destroyed objects.
      leaks: /killed/.test(name) ? {} : truth.leaks,
    };
    assert.deepEqual(figures({ input: text }), expected, name);
    assertUnwrapped(text, figures);
  }
});
