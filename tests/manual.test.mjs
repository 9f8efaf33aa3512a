// The manual, the help and the completions against the command.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { buildDir, command, output, sample, scratchDir, sourceDir, spawn } from "./support.mjs";

const source = (path) => readFileSync(join(sourceDir, path), "utf8");
const manualPath = join(buildDir, "man/gtline.1");
const manual = readFileSync(manualPath, "utf8").replaceAll("\\-", "-");

test("every option is in the manual, and every one that does something is offered", () => {
  const options = [...source("src/options.c").matchAll(/^\t\{ "([a-z-]+)",/gm)].map((m) => m[1]);
  const aliases = [
    "split-requests",
    "colour-contexts",
    "color-contexts",
    "gpu-timeline",
    "max-items",
  ];
  const offers = [output(["--help"]), source("completions/gtline"), source("completions/_gtline")];
  assert.ok(options.length > 20);
  for (const option of options)
    for (const text of aliases.includes(option) ? [manual] : [manual, ...offers])
      assert.ok(text.includes(`--${option}`), option);
});

test("every finding is in the manual, which is well formed", () => {
  for (const [, code] of source("store/findings.def").matchAll(/FINDING\(\w+, "(.*?)"/g))
    assert.ok(manual.includes(`.BR ${code} `), code);
  assert.equal(spawn("mandoc", ["-Tlint", "-Werror", manualPath]).stdout, "");
});

test("the manual's examples print the lines that it shows", () => {
  const examples = [...manual.matchAll(/^\$ gtline (.*)\n((?:[^$.].*\n)*)/gm)];
  const cwd = scratchDir();
  spawn("cp", ["-r", `${sample("")}/.`, cwd]);
  assert.ok(examples.length >= 4);
  for (const [, line, shown] of examples) {
    const { status, stdout, stderr } = spawn(command, line.split(" "), { cwd });
    assert.equal(status, line.includes("--threshold") ? 3 : 0, stderr);
    for (const expected of shown.split("\n")) assert.ok(stdout.includes(expected), expected);
  }
});

test("the README shows the first lines that the demo prints", () => {
  const [, input] = source("bootstrap").match(/demo\.html -o - test-data\/(\S+)/);
  const [, shown] = source("README.md").match(/begins with the answer:\n\n((?: {4}.*\n)+)/);
  assert.equal(`${output([sample(input)]).split("\n\n")[0]}\n`, shown.replaceAll(/^ {4}/gm, ""));
});

test("every phase that --skip-box takes is in its message, the manual and the completions", () => {
  const [, names] = source("store/store.c").match(/phase_names\[PHASE_COUNT\] = \{(.*?)\}/s);
  const phases = names.match(/\w+/g);
  const lists = [
    spawn(command, ["--skip-box", "none"]).stderr,
    manual.match(/--skip-box(.*?)\.TP/s)[1],
    source("completions/gtline").match(/--skip-box\)(.*?);;/s)[1],
    source("completions/_gtline").match(/--skip-box=.*/)[0],
  ];
  assert.ok(phases.length > 10);
  for (const list of lists)
    for (const phase of phases) assert.match(list, new RegExp(`\\b${phase}\\b`));
});
