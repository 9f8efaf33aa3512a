// The benchmark: node bench/run.mjs [SECTION...], with the sections listed at the end of this file.
// It prints Markdown. Compare figures only within one run. BENCH_MB sets the size of the inputs,
// 100 by default. Peers are taken from the variables that docs/performance.md names, where set.
import { spawnSync } from "node:child_process";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { cpus } from "node:os";
import { join, resolve } from "node:path";

import { command, scratchDir, sourceDir } from "../tests/support.mjs";
import { formats, queries, shapes } from "./inputs.mjs";
import { train } from "./training.mjs";

const MB = Number(process.env.BENCH_MB ?? 100);
const OUTPUTS = ["json", "csv", "html", "chrome"];
const MOST_RUNS = 9;
const BUDGET_MS = 350;
/** A run that takes this long is timed only once. */
const LONG_RUN_MS = 4000;
/** A virtual machine hands its free memory back to the host within this time. */
const PAUSE_S = 3;
/** How often a peer and gtline take turns, and how often an input and ten times as much do. */
const PEER_ROUNDS = 7;
const GROWTH_ROUNDS = 3;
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

/** @param {string} script @returns {number} milliseconds */
function timeOnce(script) {
  const timed = `start=$EPOCHREALTIME; { ${script}; } >/dev/null || exit; echo $start $EPOCHREALTIME`;
  const [start, end] = shell(timed).replaceAll(",", ".").split(" ").map(Number);
  return (end - start) * 1000;
}

const median = (/** @type {number[]} */ values) =>
  values.sort((a, b) => a - b)[(values.length - 1) >> 1];

/** The median time of a script, and the peak memory of its first command. @param {string} script @returns {Cost} */
function measure(script) {
  // The first run pays for the page cache, and in a virtual machine for memory new to it.
  const first = timeOnce(`command time -f %M -o peak ${script}`);
  const peakMib = Number(readFileSync(join(dir, "peak"), "utf8")) / 1024;
  if (first > LONG_RUN_MS) return { ms: first, mib: peakMib };
  const runs = [];
  for (let spent = 0; runs.length < 2 || (runs.length < MOST_RUNS && spent < BUDGET_MS);) {
    runs.push(timeOnce(script));
    spent += runs.at(-1);
  }
  return { ms: median(runs), mib: peakMib };
}

/**
 * Measures the scripts in turn, so that a slow spell of the machine falls on all of them.
 * @param {string[]} scripts @param {number} rounds
 * @returns {(Cost & {ratios: number[]})[]} medians, with each round's time of the first over this one's
 */
function alternate(scripts, rounds) {
  const all = Array.from({ length: rounds }, () => scripts.map(measure));
  return scripts.map((_, i) => ({
    ms: median(all.map((round) => round[i].ms)),
    mib: median(all.map((round) => round[i].mib)),
    ratios: all.map((round) => round[0].ms / round[i].ms),
  }));
}

/** Removing the last input spares the disk from ever writing it. @param {string} script @returns {number} its size in MB */
function generate(script, name = "in") {
  shell(`rm -f ${name}; { ${script}; } >${name}`);
  return statSync(join(dir, name)).size / 1e6;
}

const ms = (/** @type {Cost} */ cost) => `${cost.ms.toFixed(cost.ms < 10 ? 1 : 0)} ms`;
const mib = (/** @type {Cost} */ cost) => `${cost.mib.toFixed(0)} MiB`;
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
  header(
    "Input",
    "Peer",
    "Its time",
    "Its memory",
    "gtline",
    "Memory",
    "Faster by",
    "Range",
    "With HTML",
  );
  for (const [name, others] of Object.entries(contests)) {
    const size = generate(formats[name](MB));
    for (const [peer, script] of others.filter(Boolean))
      contest(`${name}, ${size.toFixed(0)} MB`, `\`${peer}\``, script, "in");
  }
  for (const [variable, name, peer] of [
    ["PERF_DATA", "perf.data", "perf script"],
    ["TRACE_DAT", "trace.dat", "trace-cmd report"],
  ]) {
    if (!process.env[variable]) continue;
    const size = generate(`cat '${resolve(process.env[variable])}'`);
    contest(`${name}, ${size.toFixed(0)} MB`, `\`${peer}\``, `${peer} -i in`, "in");
  }
  if (process.env.HTA) againstHta(process.env.HTA, process.env.HTA_PYTHON ?? "python3");
}

/** @param {string} input @param {string} peer @param {string} script @param {string} file */
function contest(input, peer, script, file) {
  const scripts = [script, `$G -q ${file}`, `$G -q -o out.html ${file}`];
  const [theirs, ours, html] = alternate(scripts, PEER_ROUNDS);
  const range = `${times(Math.min(...ours.ratios))} to ${times(Math.max(...ours.ratios))}`;
  const ratios = [times(median(ours.ratios)), range, times(median(html.ratios))];
  row(input, peer, ms(theirs), mib(theirs), ms(ours), mib(ours), ...ratios);
}

/** On a real profile from HTA's own tests. @param {string} checkout @param {string} python */
function againstHta(checkout, python) {
  const folder = `'${join(checkout, "tests/data/df_index_resolver")}'`;
  const hta = `env PYTHONPATH='${checkout}' '${python}' '${join(sourceDir, "bench/hta_peer.py")}'`;
  const jobs = { load: "load", breakdowns: "and breakdowns", path: "and critical path" };
  for (const [job, title] of Object.entries(jobs))
    contest("PyTorch, real, gzip", `HTA: ${title}`, `${hta} ${job} ${folder} 2>log`, folder);
}

function firstRuns() {
  header("Input", "Run again at once", "After a pause", "Slower by");
  for (const name of ["i915", "unitrace JSON"]) {
    generate(formats[name](MB));
    const warm = measure("$G -q in");
    const afterPause = () => {
      shell(`sleep ${PAUSE_S}`);
      return timeOnce("$G -q in");
    };
    const cold = { ...warm, ms: median([afterPause(), afterPause(), afterPause()]) };
    row(name, ms(warm), ms(cold), times(cold.ms / warm.ms));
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
    row(name, ms(ours), mib(ours), times(jq.ms / ours.ms));
  }
}

function shapesTable() {
  header("Input", "Summary", ...OUTPUTS, "Memory");
  for (const [name, script] of Object.entries(shapes)) {
    generate(script(MB));
    const summary = measure("$G -q in");
    row(name, ms(summary), ...outputRatios(summary), mib(summary));
  }
}

function growth() {
  header("Input", "Summary", "Memory", "Ten times the input: time", "memory");
  for (const [name, script] of Object.entries({ ...formats, ...shapes })) {
    const size = generate(script(MB));
    const excess = generate(script(10 * MB), "large") / size / 10;
    const [large, usual] = alternate(["$G -q large", "$G -q in"], GROWTH_ROUNDS);
    const ratios = [median(usual.ratios), large.mib / usual.mib];
    row(name, ms(usual), mib(usual), ...ratios.map((ratio) => times(ratio / excess)));
  }
  shell("rm large");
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

/** A job with one straggler: read at once, and in shards that an index then joins. */
function ranks() {
  const SHARDS = 8;
  header("Ranks", "Traces", "One load", "Memory", "One of 8 shards", "`index`", "Memory", "Named");
  for (const count of [1024, 4096]) {
    const straggler = count - 300;
    const { profiles } = train({ ranks: count, gemmUs: (r) => (r === straggler ? 5200 : 4000) });
    shell("rm -rf job b; mkdir job");
    profiles.forEach((text, rank) => writeFileSync(join(dir, "job", `rank${rank}.json`), text));
    const load = measure("$G -q job");
    const shard = measure(`rm -rf b; $G batch -q -o b --shard 1/${SHARDS} job`);
    shell(`for i in $(seq ${SHARDS}); do $G batch -q -o b --shard $i/${SHARDS} job; done`);
    const index = measure("$G index b");
    const [{ cause, rank }] = JSON.parse(readFileSync(join(dir, "b/index.json"), "utf8")).verdict;
    if (cause !== "straggler" || rank !== straggler) throw new Error(`${cause} of rank ${rank}`);
    const size = `${(profiles.reduce((sum, text) => sum + text.length, 0) / 1e6).toFixed(0)} MB`;
    row(count, size, ms(load), mib(load), ms(shard), ms(index), mib(index), `rank ${rank}`);
  }
}

/** diff and trend on a modelled training job, and diff on a log in which every call is another. */
function changes() {
  header("Command", "Time", "Memory", "Time of one load", "Memory of one load");
  const against = (/** @type {string} */ title, /** @type {string} */ script, one = "") => {
    const [cost, load] = [measure(script), one && measure(`$G -q ${one}`)];
    row(title, ms(cost), mib(cost), ...(load ? [ms(load), mib(load)] : ["", ""]));
  };
  shell("rm -rf job nights; mkdir job nights");
  for (const [rank, text] of train({ ranks: 8, steps: 4 * MB }).profiles.entries())
    writeFileSync(join(dir, `job/rank${rank}.json`), text);
  against("diff of two jobs of 8 ranks", "$G diff -q job job", "job");
  shell("$G -q -o job.json job; for i in $(seq 30); do cp job.json nights/$i.json; done");
  against("diff of their summaries", "$G diff -q job.json job.json");
  against("trend of 30 such summaries", "$G trend -q nights/*.json");
  const stamp = "[2026-03-09 08:15:42.007] [thread-id: 1] [trace]";
  const failure = (/** @type {number} */ i) =>
    `${stamp} zeCall${i}(a)\n${stamp} ERROR (ZE_RESULT_ERROR_UNKNOWN) in zeCall${i}()\n`;
  const count = 10000 * MB;
  writeFileSync(join(dir, "in"), Array.from({ length: count }, (_, i) => failure(i)).join(""));
  against(`diff of ${count} distinct failed calls`, "$G diff -q in in", "in");
}

const sections = {
  peers,
  first: firstRuns,
  paths,
  query,
  changes,
  shapes: shapesTable,
  growth,
  ranks,
  small,
};
const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(sections);
console.log(`${cpus().length} cores of ${cpus()[0].model}, inputs of ${MB} MB`);
for (const name of chosen) sections[name]();
