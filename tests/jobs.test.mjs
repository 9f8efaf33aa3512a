// A job's index, from the summaries of its ranks, against one load of their traces.
import assert from "node:assert/strict";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";
import { train } from "../bench/training.mjs";
import { browserMissing, launch, openReport } from "./browser.mjs";
import { corpusDir, needsCorpus, output, run, sample, summaryOf } from "./support.mjs";
import { folderWith, readJson } from "./support_batch.mjs";
import { onRank } from "./support_training.mjs";

const TABLES = ["verdict", "pace", "ranks", "collectives", "steps"];
const slowOn = (rank) => ({ gemmUs: onRank(rank, 5200, 4000) });

/** The files of a job, as folderWith() takes them. */
const filesOf = (changes, pathOf = (rank) => `run/rank${rank}.json`) =>
  Object.fromEntries(train(changes).profiles.map((profile, rank) => [pathOf(rank), profile]));

const aDayLater = (files) =>
  Object.fromEntries(
    Object.entries(files).map(([path, text]) => [path, text.replace(":17593", ":17594")]),
  );

const indexOf = (cwd, ...args) =>
  JSON.parse(output(["batch", "-q", "-o", "out", "--format", "json", ...args], { cwd }));

const rowsOf = (index, key, position = 0) =>
  index[key]
    .filter(({ job }) => job === position)
    .map((row) => Object.fromEntries(Object.entries(row).filter(([name]) => name !== "job")));

const stragglersOf = (index) =>
  index.verdict
    .filter(({ cause }) => cause === "straggler")
    .map(({ job, rank }) => [index.jobs[job].name, rank]);

function assertAsOneLoad(index, loaded, keys = TABLES) {
  assert.ok(loaded.steps.length || loaded.collectives.length);
  for (const key of keys) assert.deepEqual(rowsOf(index, key), loaded[key] ?? [], key);
}

const summariesIn = (cwd) =>
  readdirSync(join(cwd, "out/reports"))
    .filter((name) => name.endsWith(".json"))
    .map((name) => join(cwd, "out/reports", name));

const jobs = {
  "even ranks": {},
  "a slow kernel": slowOn(2),
  "a slow loader": { loadUs: onRank(1, 15000, 3000) },
  "two stragglers": { ranks: 8, gemmUs: (rank) => (rank === 2 || rank === 5 ? 5200 : 4000) },
  "another rank last in each step": { loadUs: (rank, step) => (rank === step % 4 ? 9000 : 3000) },
  "one slow step": { gemmUs: (rank, step) => (rank === 3 && step === 2 ? 9000 : 4000) },
  "much noise": { ranks: 12, noise: 0.3, seed: 7 },
  "slow copies": { copyUs: 9000 },
  "steps that a range marks": { ...slowOn(0), marks: "range" },
  "steps that nothing marks": { ...slowOn(3), marks: "none" },
};

for (const [name, changes] of Object.entries(jobs))
  test(`the index gives what one load does: ${name}`, () => {
    const cwd = folderWith(filesOf(changes));
    assertAsOneLoad(indexOf(cwd, "run"), summaryOf(["run"], { cwd }));
  });

test("shards give the job once all are indexed, without the traces", () => {
  const cwd = folderWith(filesOf({ ranks: 24, ...slowOn(17) }));
  const loaded = summaryOf(["run"], { cwd });
  for (const shard of [1, 2, 3])
    assert.deepEqual(indexOf(cwd, "--shard", `${shard}/3`, "run").jobs, []);
  rmSync(join(cwd, "run"), { recursive: true });

  const text = output(["index", "out"], { cwd });
  const index = readJson(cwd, "out/index.json");
  assertAsOneLoad(index, loaded);
  assert.deepEqual(stragglersOf(index), [["run/rank*", 17]]);
  assert.equal(index.inputs.find(({ rank }) => rank === 17).path, "run/rank17.json");
  assert.equal(index.jobs[0].inputs.length, 24);
  assert.ok(index.inputs.every((input) => input.job === 0 && !("outline" in input)));
  assert.match(text, /24 ranks[^]*Rank 17 is waited for: its gemm/);
  assert.match(output(["index", "--format", "markdown", "out"], { cwd }), /^- .*Rank 17 is/m);
  assert.match(readFileSync(join(cwd, "out/index.html"), "utf8"), /Rank 17 is waited for/);
});

test("a rerun that skips every input gives the same job", () => {
  const cwd = folderWith(filesOf(slowOn(1)));
  assert.deepEqual(indexOf(cwd, "run"), indexOf(cwd, "run"));
});

test("--from leaves the same steps out of the job", () => {
  const cwd = folderWith(filesOf(slowOn(1)));
  const loaded = summaryOf(["--from", "140ms", "run"], { cwd });
  assert.equal(loaded.steps.length, 16);
  assertAsOneLoad(indexOf(cwd, "--from", "140ms", "run"), loaded);
});

test("jobs are told apart by folder, name and time, and other logs are in none", () => {
  const cwd = folderWith({
    ...filesOf(slowOn(0), (rank) => `logs/a/node${rank >> 1}/rank${rank}.json`),
    ...filesOf(slowOn(1), (rank) => `logs/b/base.${rank}.json`),
    ...filesOf(slowOn(2), (rank) => `logs/b/tuned.${rank}.json`),
    ...aDayLater(filesOf(slowOn(3), (rank) => `logs/b/base.1${rank}.json`)),
    "logs/b/game.txt": readFileSync(sample("kernel/game.txt")),
    "logs/b/notes.txt": "no trace\n",
  });
  const index = indexOf(cwd, "logs");
  assert.deepEqual(stragglersOf(index), [
    ["logs/b/base.*", 3],
    ["logs/a/node*", 0],
    ["logs/b/base.*", 1],
    ["logs/b/tuned.*", 2],
  ]);
  assert.deepEqual(
    index.inputs.filter((input) => !("job" in input)).map(({ path }) => path),
    ["logs/b/game.txt", "logs/b/notes.txt"],
  );
});

test("a new run at the same paths is another job", () => {
  const cwd = folderWith(filesOf(slowOn(1)));
  indexOf(cwd, "run");
  for (const [path, text] of Object.entries(aDayLater(filesOf(slowOn(2)))))
    writeFileSync(join(cwd, path), text);
  assert.deepEqual(stragglersOf(indexOf(cwd, "run")), [
    ["run/rank*", 2],
    ["run/rank*", 1],
  ]);
});

test("processes without rank numbers are a job by their collectives", () => {
  const files = Object.entries(filesOf(slowOn(2))).map(([path, text]) => [
    path,
    text.replace(/"distributedInfo":{.*?},/, ""),
  ]);
  const cwd = folderWith(Object.fromEntries(files));
  const index = indexOf(cwd, "run");
  assert.deepEqual(stragglersOf(index), [["run/rank*", null]]);
  assertAsOneLoad(index, summaryOf(["run"], { cwd }));
});

test("on the page, a straggler leads to its report", { skip: browserMissing }, async (t) => {
  const cwd = folderWith(filesOf(slowOn(2)));
  rmSync(join(cwd, "run/rank1.json"));
  indexOf(cwd, "run");
  const browser = await launch();
  t.after(() => browser.close());
  const page = await openReport(browser, join(cwd, "out/index.html"));
  const line = page.getByRole("row").filter({ hasText: "Rank 2 is waited for" });
  assert.match(await line.getByRole("link").getAttribute("href"), /reports\/rank2_json-/);
  assert.match(await page.locator("#headline").textContent(), /lacks at least 1 rank,/);
  assert.deepEqual(page.problems, []);
});

test("a rank's failure leads the job's verdict", () => {
  const files = filesOf(slowOn(2));
  files["run/rank1.json"] +=
    "[2027-05-01 02:00:01.000] [ze_loader] [trace] zeFenceReset(hFence)\n" +
    "[2027-05-01 02:00:01.001] [ze_loader] [trace] ERROR (ZE_RESULT_ERROR_DEVICE_LOST) in zeFenceReset(hFence=0x10)\n";
  const { verdict } = indexOf(folderWith(files), "run");
  assert.deepEqual(
    verdict.slice(0, 2).map(({ cause, subject, rank }) => [cause, subject, rank]),
    [
      ["failure", "zeFenceReset", 1],
      ["straggler", "gemm", 2],
    ],
  );
});

test("one rank is no job, nor are copies of it", () => {
  const [profile] = train().profiles;
  const index = indexOf(folderWith({ "run/1.json": profile, "run/2.json": profile }), "run");
  assert.deepEqual([index.jobs, index.verdict], [[], undefined]);
});

test("the index says when ranks are missing", () => {
  const cwd = folderWith(filesOf({}));
  rmSync(join(cwd, "run/rank1.json"));
  const [{ ranks, missing_ranks: missing }] = indexOf(cwd, "run").jobs;
  assert.deepEqual([ranks, missing], [3, 1]);
  assert.match(output(["index", "out"], { cwd }), /3 ranks\. It lacks at least 1 more/);
});

test("an outline does not grow with the commands", () => {
  const [few, many] = [20, 2000].map((updates) => {
    const cwd = folderWith(filesOf({ ranks: 2, updates }));
    indexOf(cwd, "run");
    return JSON.stringify(readJson(summariesIn(cwd)[0]).outline).length;
  });
  assert.ok(many < 1.2 * few, `${few} bytes became ${many}`);
});

test("summaries without outlines are listed, and a damaged outline is named", () => {
  const cwd = folderWith(filesOf({}));
  indexOf(cwd, "run");
  const [first, ...others] = summariesIn(cwd);
  const summary = readJson(first);
  for (const damage of [{ parts: "1 2 x" }, { names: [] }, { sums: "" }]) {
    writeFileSync(
      first,
      JSON.stringify({ ...summary, outline: { ...summary.outline, ...damage } }),
    );
    const { status, stderr } = run(["index", "out"], { cwd });
    assert.equal(status, 1);
    assert.match(stderr, /rank0.*damaged outline/);
    assert.equal(readJson(cwd, "out/index.json").jobs[0].ranks, 3);
  }
  for (const path of [first, ...others])
    writeFileSync(path, JSON.stringify({ ...readJson(path), outline: undefined }));
  assert.equal(output(["index", "out"], { cwd }), "4 inputs: 4 ok.\n");
});

test("no numbers in an outline crash the index", () => {
  const cwd = folderWith(filesOf({ ranks: 2, steps: 3, ...slowOn(1) }));
  indexOf(cwd, "run");
  const path = summariesIn(cwd)[1];
  const summary = readJson(path);
  const extremes = ["-", "0", "1", "-1", "9223372036854775807", "-9223372036854775807"];
  let seed = 1;
  const below = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
  for (const key of ["facts", "steps", "parts", "loads", "legs", "sums", "own_times"])
    for (const extreme of extremes) {
      const numbers = summary.outline[key].split(/[ ,]/);
      numbers[below(numbers.length)] = extreme;
      const outline = { ...summary.outline, [key]: numbers.join(" ") };
      writeFileSync(path, JSON.stringify({ ...summary, outline }));
      const { status, stderr } = run(["index", "out"], { cwd });
      assert.ok(status === 0 || /^gtline: .*damaged outline.*\n$/.test(stderr), stderr);
    }
});

for (const path of [
  "training/even.tar.xz",
  "training/straggler.tar.xz",
  "tools/pytorch/healthy",
  "tools/pytorch/slow",
  "tools/unitrace/mpi",
  "pytorch/two-ranks",
])
  test(`the index gives what one load does: ${path}`, needsCorpus, () => {
    const input = join(corpusDir, path);
    const [index, loaded] = [indexOf(folderWith({}), input), summaryOf(["-q", input])];
    // Where kernels run beside a collective, an outline has only their sum.
    for (const [i, { busy_ns: busyNs }] of loaded.ranks.entries()) {
      assert.ok(Math.abs(index.ranks[i].busy_ns - busyNs) <= busyNs / 100);
      index.ranks[i].busy_ns = busyNs;
    }
    assertAsOneLoad(index, loaded);
  });
