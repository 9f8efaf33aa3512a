// What the end-to-end tests share: running the built command, and reading what it writes.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

// CSV on standard output is respelled for a CI runner, which the tests may be running under.
for (const name of ["GITHUB_ACTIONS", "TF_BUILD", "TEAMCITY_VERSION"]) delete process.env[name];

export const sourceDir = fileURLToPath(new URL("..", import.meta.url));
export const buildDir = resolve(process.env.BUILD_DIR ?? join(sourceDir, "build"));
export const command = join(buildDir, "gtline");

/** Inputs with right answers that are kept outside the project, if they are there. */
export const corpusDir = process.env.GTLINE_CORPUS ?? join(sourceDir, "../shared/corpus");
export const needsCorpus = { skip: !existsSync(corpusDir) && "no corpus" };

export const sample = (name) => join(sourceDir, "test-data", name);

/** Runs a program to its end. `options` are those of spawnSync, such as `input` and `cwd`. */
export function spawn(program, args, options = {}) {
  const result = spawnSync(program, args, { encoding: "utf8", maxBuffer: 2 ** 30, ...options });
  if (result.error && result.error.code !== "EPIPE") throw result.error;
  return result;
}

export const run = (args, options) => spawn(command, args, options);

/** The standard output of a run that must succeed. */
export function output(args, options) {
  const { status, stdout, stderr } = run(args, options);
  assert.equal(status, 0, stderr);
  return stdout;
}

export const summaryOf = (args, options) => JSON.parse(output(["-f", "json", ...args], options));

/** Rows as objects. Columns that end in _ns are BigInts, since times can exceed 2^53. */
export function parseCsv(text) {
  const split = (line) =>
    [...`${line},`.matchAll(/"((?:[^"]|"")*)",|([^,]*),/g)].map(
      ([, quoted, bare]) => bare ?? quoted.replaceAll('""', '"'),
    );
  const [keys, ...rows] = text.trimEnd().split(/\r?\n/).map(split);
  const value = (key, cell) => (key.endsWith("_ns") && cell ? BigInt(cell) : cell);
  return rows.map((row) => Object.fromEntries(keys.map((key, i) => [key, value(key, row[i])])));
}

export const spansOf = (args, options) => parseCsv(output(["-f", "csv", ...args], options));

export const findingTotal = (summary, code) =>
  summary.findings.filter((f) => f.code === code).reduce((sum, f) => sum + f.count, 0);

const scratchDirs = [];
process.on("exit", () => {
  for (const path of scratchDirs) rmSync(path, { recursive: true, force: true });
});

/** A new folder that is removed when the process ends. */
export function scratchDir() {
  scratchDirs.push(mkdtempSync(join(tmpdir(), "gtline-")));
  return scratchDirs.at(-1);
}
