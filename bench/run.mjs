// The benchmark: node bench/run.mjs [peers] [paths] [query] [shapes] [small]. It prints Markdown.
// Compare figures only within one run. BENCH_MB sets the size of the inputs, 100 by default.
// Peers are taken from TRACE_PL, TRACE_PROCESSOR and I915_PERF_READER, where those are set.
import { spawnSync } from "node:child_process";
import { readFileSync, statSync } from "node:fs";
import { cpus } from "node:os";
import { join } from "node:path";

import { command, scratchDir } from "../tests/support.mjs";
import { formats, queries, shapes } from "./inputs.mjs";

const MB = Number(process.env.BENCH_MB ?? 100);
const OUTPUTS = ["json", "csv", "html", "chrome"];
const MOST_RUNS = 11;
const BUDGET_MS = 1500;
const dir = scratchDir();

/** @typedef {{ ms: number, mib: number }} Cost */

/** Runs in the scratch folder, where $G is gtline. @param {string} script */
function shell(script) {
  const env = { ...process.env, G: command };
  const result = spawnSync("bash", ["-o", "pipefail", "-c", script], {
    cwd: dir,
    env,
    encoding: "utf8",
  });
  if (result.status !== 0) throw new Error(`${script}\n${result.stderr}`);
  return result.stdout;
}

/** The median time of a script, and with GNU time its peak memory. @param {string} script @returns {Cost} */
function measure(script) {
  const once = `start=$EPOCHREALTIME; { ${script}; } >/dev/null || exit; echo $start $EPOCHREALTIME`;
  const times = [];
  // The first run pays for the page cache, and in a virtual machine for memory new to it.
  shell(once);
  for (
    let spent = 0;
    times.length < 3 || (times.length < MOST_RUNS && spent < BUDGET_MS);
    spent += times.at(-1)
  ) {
    const [start, end] = shell(once).replaceAll(",", ".").split(" ").map(Number);
    times.push((end - start) * 1000);
  }
  return {
    ms: times.sort((a, b) => a - b)[times.length >> 1],
    get mib() {
      shell(`command time -f %M -o peak ${script} >/dev/null`);
      return Number(readFileSync(join(dir, "peak"), "utf8")) / 1024;
    },
  };
}

/** @param {string} script @returns {number} its size in MB */
function generate(script) {
  shell(`{ ${script}; } >in && sync in`);
  return statSync(join(dir, "in")).size / 1e6;
}

const ms = (/** @type {Cost} */ cost) => `${cost.ms.toFixed(cost.ms < 10 ? 1 : 0)} ms`;
const times = (/** @type {number} */ ratio) => `${ratio.toFixed(ratio < 20 ? 1 : 0)}x`;
const row = (/** @type {unknown[]} */ ...cells) => console.log(`| ${cells.join(" | ")} |`);

/** @param {string[]} titles */
function header(...titles) {
  console.log();
  row(...titles);
  row(...titles.map(() => "---"));
}

function peers() {
  const { TRACE_PL, TRACE_PROCESSOR, I915_PERF_READER } = process.env;
  const grep = String.raw`grep -oP 'ze[A-Z]\w+(?=\()' in | sort | uniq -c`;
  const contests = {
    i915: [["wc -l", "wc -l in"], TRACE_PL && ["trace.pl -s", `perl '${TRACE_PL}' -s <in`]],
    "unitrace JSON": [
      ["jq empty", "jq empty in"],
      TRACE_PROCESSOR && ["trace_processor_shell", `'${TRACE_PROCESSOR}' -q /dev/null in`],
    ],
    loader: [["grep, sort and uniq", grep]],
    OA: [I915_PERF_READER && ["i915-perf-reader -c all", `'${I915_PERF_READER}' -c all in`]],
  };
  header("Input", "Peer", "Its time", "Its memory", "gtline", "Memory", "Faster by", "With HTML");
  for (const [name, others] of Object.entries(contests)) {
    const size = generate(formats[name](MB));
    for (const [peer, script] of others.filter(Boolean)) {
      const [theirs, ours, html] = [script, "$G -q in", "$G -q -o out.html in"].map(measure);
      row(
        `${name}, ${size.toFixed(0)} MB`,
        `\`${peer}\``,
        ms(theirs),
        `${theirs.mib.toFixed(0)} MiB`,
        ms(ours),
        `${ours.mib.toFixed(0)} MiB`,
        times(theirs.ms / ours.ms),
        times(theirs.ms / html.ms),
      );
    }
  }
}

/** Each output's time as a multiple of the summary's. @param {Cost} summary */
const outputRatios = (summary) =>
  OUTPUTS.map((format) => times(measure(`$G -q -f ${format} in`).ms / summary.ms));

function paths() {
  header("Input", "Summary", "One thread", ...OUTPUTS, "batch", "diff", "Pipe", "gzip", "zstd");
  for (const [name, script] of Object.entries(formats)) {
    generate(script(MB));
    shell("gzip -1 <in >in.gz; zstd -q <in >in.zst");
    const summary = measure("$G -q in");
    const relative = (/** @type {string} */ other) => times(measure(other).ms / summary.ms);
    const unpacked = (/** @type {string} */ tool, /** @type {string} */ file) =>
      times(measure(`$G -q ${file}`).ms / measure(`${tool} -dc ${file}`).ms);
    row(
      name,
      ms(summary),
      relative("$G -q -j1 in"),
      ...outputRatios(summary),
      relative("rm -rf b; $G batch -q -o b in"),
      relative("$G diff -q in in"),
      relative("cat in | $G -q"),
      unpacked("gzip", "in.gz"),
      unpacked("zstd", "in.zst"),
    );
  }
}

function query() {
  generate(formats["unitrace JSON"](MB));
  const jq = measure("jq empty in");
  const scripts = Object.entries(queries).map(([name, sql]) => [name, `$G query -q "${sql}" in`]);
  header("On the unitrace JSON", "Time", "Memory", "Faster than `jq empty` by");
  for (const [name, script] of [...scripts, ["`-o run.sqlite`", "$G -q -o run.sqlite in"]]) {
    const ours = measure(script);
    row(name, ms(ours), `${ours.mib.toFixed(0)} MiB`, times(jq.ms / ours.ms));
  }
}

function shapesTable() {
  header("Input", "Summary", ...OUTPUTS, "Memory", "Ten times the input: time", "memory");
  for (const [name, script] of Object.entries({ ...formats, ...shapes })) {
    const size = generate(script(MB));
    const summary = measure("$G -q in");
    const cells = [ms(summary), ...outputRatios(summary)];
    const { mib } = summary;
    const growth = generate(script(10 * MB)) / size / 10;
    const large = measure("$G -q in");
    row(
      name,
      ...cells,
      `${mib.toFixed(0)} MiB`,
      times(large.ms / summary.ms / growth),
      times(large.mib / mib / growth),
    );
  }
}

function small() {
  header("10 KB of", "text", ...OUTPUTS, "Pipe", "gzip");
  for (const [name, script] of Object.entries(formats)) {
    generate(script(0.01));
    shell("gzip <in >in.gz");
    const scripts = ["text", ...OUTPUTS].map((format) => `$G -q -f ${format} -o out in`);
    row(name, ...[...scripts, "cat in | $G -q", "$G -q in.gz"].map(measure).map(ms));
  }
}

const sections = { peers, paths, query, shapes: shapesTable, small };
const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(sections);
console.log(`${cpus().length} cores of ${cpus()[0].model}, inputs of ${MB} MB`);
for (const name of chosen) sections[name]();
