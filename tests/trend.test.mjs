// gtline trend on modelled histories: what it finds, where, and what it takes for chance.
import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { browserMissing, launch, openReport } from "./browser.mjs";
import { output, run, sample, sourceDir } from "./support.mjs";
import { folderWith } from "./support_batch.mjs";
import { jobFolder, onRank } from "./support_training.mjs";

const HISTORIES = Number(process.env.HISTORIES ?? 100);
const nights = readdirSync(sample("trend")).sort();

let state = 1;
function uniform() {
  state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
  return (state + 0.5) / 2 ** 32;
}
const normal = () => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform());

function trend(args, options) {
  const result = run(["trend", "-f", "json", "--threshold", "8", ...args], options);
  assert.ok(result.stdout, result.stderr);
  return { status: result.status, ...JSON.parse(result.stdout) };
}

/** The trend of summaries with these members, in files named by their positions. */
function trendOf(summaries, args = []) {
  const files = summaries.map((more) => JSON.stringify({ schema: 1, sources: [], ...more }));
  return trend([...args, ...Object.keys(files)], { cwd: folderWith({ ...files }) });
}

const timed = (name, ns, meanNs = ns) => ({
  name,
  count: 50,
  p50_ns: Math.round(ns),
  total_ns: Math.round(50 * meanNs),
});

/** 30 runs of a step and 12 commands, each with its own 2% of noise, times `factor(name, run)`. */
function history(factor = () => 1, args = []) {
  const runs = Array.from({ length: 30 }, (_, at) => {
    const row = (name, ns) => timed(name, ns * factor(name, at) * (1 + 0.02 * normal()));
    const commands = Array.from({ length: 12 }, (_, i) => row(`k${i}`, 1e5 * (i + 1)));
    return { pace: [row("step", 1e8)], commands };
  });
  return trendOf(runs, args);
}

const stepBy = (factor) => history((name, at) => (name === "step" ? factor(at) : 1));
const brief = ({ status, changes }) => [
  status,
  ...changes.map((row) => `${row.name} ${row.change} ${row.first_run}`),
];

test("the manual's example prints what it says", () => {
  const manual = readFileSync(join(sourceDir, "docs/trend.md"), "utf8");
  const [, line, printed] = /```console\n\$ gtline (.*) night-\*\.json\n([^`]*)```/.exec(manual);
  const result = run([...line.split(" "), ...nights], { cwd: sample("trend") });
  assert.deepEqual([result.status, result.stdout], [3, printed]);
});

test("a step of 12% is placed within one run", (t) => {
  let placed = 0;
  for (let i = 0; i < HISTORIES; i++) {
    const [first, slowed] = [2 + (i % 27), i % 2 ? "step" : "k3"];
    const { changes } = history((name, at) => (name === slowed && at >= first ? 1.12 : 1));
    placed += changes.some(
      (row) => row.name.startsWith(slowed) && Math.abs(row.first_run - first) <= 1,
    );
  }
  t.diagnostic(`${placed} of ${HISTORIES} placed`);
  assert.ok(placed >= 0.95 * HISTORIES, `${placed} placed`);
});

test("noise alone raises next to no alarms", (t) => {
  let alarms = 0;
  for (let i = 0; i < HISTORIES; i++) alarms += history().changes.length > 0;
  t.diagnostic(`${alarms} alarms in ${HISTORIES}`);
  assert.ok(alarms <= 0.02 * HISTORIES, `${alarms} alarms`);
});

test("the gate holds while the newest run is worse than the best level", () => {
  const between = (start, end, factor) => (at) => (at >= start && at < end ? factor : 1);
  const cases = [
    [between(10, 30, 1.2), 3, "step time slower 10"],
    [between(29, 30, 1.2), 3, "step time slower 29"],
    [between(10, 20, 1.2), 0, "step time slower 10", "step time faster 20"],
    [between(10, 20, 0.8), 3, "step time faster 10", "step time slower 20"],
    [between(10, 30, 0.8), 0, "step time faster 10"],
    [between(10, 11, 2), 0],
    [between(27, 29, 2), 0],
    [(at) => between(4, 5, 3)(at) * between(15, 30, 1.2)(at), 3, "step time slower 15"],
  ];
  for (const [factor, ...expected] of cases) assert.deepEqual(brief(stepBy(factor)), expected);
  assert.equal(stepBy(between(15, 30, 1.05)).status, 0);
  const slowed = (name, at) => (at >= 9 && name === "k1" ? 1.3 : 1);
  assert.deepEqual(brief(history(slowed, ["--match", "k1$"])), [3, "k1 slower 9"]);
  assert.deepEqual(brief(history(slowed, ["--match", "step"])), [0]);
});

test("a change is judged by how much the other runs vary", () => {
  const newest = (spread) => stepBy((at) => (at === 29 ? 1.25 : 1 + spread * (at % 3) - spread));
  assert.deepEqual([newest(0).status, newest(0.15).status], [3, 0]);
});

test("a median that moves by one tick, or a longer capture, is no change", () => {
  const runs = (summary) => Array.from({ length: 12 }, (_, at) => summary(at >= 8, at));
  const tick = runs((late) => ({ calls: [timed("zeInit", late ? 260 : 208, 234)] }));
  assert.deepEqual(brief(trendOf(tick)), [0]);
  const capture = (work) =>
    runs((late, at) => ({
      duration_ns: (late ? 2e9 : 1e9) + at * 1001,
      engines: [{ name: "vcs0", requests: late ? work : 100 }],
    }));
  assert.deepEqual(brief(trendOf(capture(200))), [0]);
  assert.deepEqual(brief(trendOf(capture(100))), [3, "run time slower 8"]);
});

test("a kernel is followed into a new launch shape", () => {
  const runs = Array.from({ length: 12 }, (_, at) => {
    const ns = (at < 7 ? 1e6 : 1.4e6) * (1 + 0.01 * normal());
    return { commands: [timed(`gemm[${at < 7 ? 8 : 16}]`, ns)], kernels: [timed("gemm", ns)] };
  });
  assert.deepEqual(brief(trendOf(runs)), [3, "gemm slower 7"]);
});

test("traces and their summaries name the same straggler, and spare the collective", () => {
  const folders = Array.from({ length: 10 }, (_, at) =>
    jobFolder({ seed: at + 1, updates: 5, loadUs: onRank(1, at < 6 ? 3000 : 13000, 3000) }),
  );
  const { status, changes, worse } = trend(folders);
  const { name, first_run, cause, subject, rank } = changes[0];
  assert.deepEqual(
    [status, name, first_run, cause, subject, rank],
    [3, "step time", folders[6], "straggler", "load_batch", 1],
  );
  assert.equal(changes.find((row) => row.name === "oneccl_allreduce").change, "waited longer");
  assert.deepEqual(
    worse.map((row) => row.name),
    ["step time", "load_batch"],
  );
  const saved = trendOf(folders.map((folder) => JSON.parse(output(["-f", "json", folder]))));
  assert.deepEqual(
    saved.changes,
    changes.map((row) => ({ ...row, first_run: "6" })),
  );
});

test("what is no trend is refused with its cause", () => {
  const cwd = sample("trend");
  const refusals = [
    [["."], 2, /4 or more runs/],
    [["-f", "csv", ...nights], 2, /trend writes text/],
    [["-o", nights[3], ...nights], 2, /is an input/],
    [[...nights, "absent.json"], 1, /absent\.json/],
  ];
  for (const [args, status, message] of refusals) {
    const result = run(["trend", ...args], { cwd });
    assert.equal(result.status, status, result.stderr);
    assert.match(result.stderr, message);
  }
});

test(
  "the page plots each change, and holds no absolute path",
  { skip: browserMissing },
  async (t) => {
    const cwd = folderWith({});
    const outputs = ["html", "txt", "md", "json"].flatMap((format) => ["-o", `t.${format}`]);
    const args = ["trend", ...outputs, ...nights.map((name) => sample(`trend/${name}`))];
    output(args, { cwd });
    output(args, { cwd });
    const { changes } = JSON.parse(readFileSync(join(cwd, "t.json"), "utf8"));
    assert.ok(!readFileSync(join(cwd, "t.html"), "utf8").includes(sample("trend")));
    const browser = await launch();
    t.after(() => browser.close());
    const page = await openReport(browser, join(cwd, "t.html"));
    assert.equal(await page.locator("figure").count(), changes.length);
    const first = page.locator("figure").first();
    assert.match(
      await first.innerText(),
      /step time\s+.* slower from night-07\.json\s+.*straggler, rank 1/,
    );
    assert.equal(await first.locator("circle").count(), nights.length);
    assert.deepEqual(page.problems, []);
  },
);
