// gtline diff on whole programs: their pace, its causes, and what must not be blamed.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { browserMissing, launch, openReport } from "./browser.mjs";
import { corpusDir, needsCorpus, output, run, sample } from "./support.mjs";
import { folderWith } from "./support_batch.mjs";
import { jobFolder, onRank } from "./support_training.mjs";

function gate(before, after, options) {
  const result = run(["diff", "-f", "json", "--threshold", "10", before, after], options);
  assert.ok(result.stdout, result.stderr);
  return { status: result.status, ...JSON.parse(result.stdout) };
}

const outcome = ({ status, causes: [first] }) => [
  status,
  first?.cause,
  first?.subject,
  first?.rank,
];
const PASSES = [0, undefined, undefined, undefined];
const changesOf = (rows) => Object.fromEntries(rows.map((row) => [row.name, row.change]));
const near = (value, expected, share = 0.03) =>
  assert.ok(Math.abs(value / expected - 1) < share, `${value} is not near ${expected}`);
const saved = (trace) => join(folderWith({ saved: output(["-f", "json", trace]) }), "saved");
const usual = jobFolder();

/** A unitrace dump of `count` launches at no steady pace, with `launch(i)` saying more of each. */
function dump(count, launch = () => ({})) {
  let now = 1000;
  const events = Array.from({ length: count }, (_, i) => {
    const { name = "gemm", us = 100, stallUs = 0 } = launch(i);
    const ts = (now += 20 + ((i * i * 7919) % 101) + stallUs);
    const dur = us * (1 + ((i * 37) % 11) / 500);
    now += dur;
    return { ph: "X", cat: "gpu_op", name, pid: 1, tid: 1, ts, dur };
  });
  return join(folderWith({ dump: JSON.stringify({ traceEvents: events }) }), "dump");
}

test("the same job passes, with another seed and another number of steps", () => {
  for (const steps of [3, 6, 20]) {
    const diff = gate(usual, jobFolder({ seed: steps, steps }));
    assert.deepEqual(outcome(diff), PASSES);
    assert.deepEqual([diff.counts, diff.durations], [[], []]);
  }
});

test("a slower step fails, and its cause comes first with its time for each step", () => {
  const cases = [
    [{ gemmUs: onRank(2, 5000, 4000) }, "straggler", "gemm", 2, 10e6],
    [{ loadUs: onRank(1, 23000, 3000) }, "straggler", "load_batch", 1, 20e6],
    [{ gemmUs: () => 5000 }, "gpu-work", "gemm", null, 10e6],
    [{ loadUs: () => 13000 }, "cpu-work", "load_batch", null, 10e6],
    [{ transferUs: 16000 }, "communication", "allreduce", null, 10e6],
    [{ updates: 250 }, "launch-bound", "Optimizer.step", null, 14e6],
  ];
  for (const [i, [changes, cause, subject, rank, ns]] of cases.entries()) {
    const slower = jobFolder({ ...changes, steps: [6, 3, 11][i % 3] });
    const diff = gate(usual, slower);
    assert.deepEqual(outcome(diff), [3, cause, subject, rank]);
    near(diff.causes[0].change_ns, ns);
    assert.deepEqual(gate(saved(usual), saved(slower)), diff);
    assert.deepEqual(outcome(gate(slower, usual)), [0, cause, subject, rank]);
  }
});

test("what comes before the first step is no cause", () => {
  const withStartUp = (us, changes) => {
    const folder = jobFolder({ ranks: 1, ...changes });
    const start = { ph: "X", cat: "user_annotation", name: "compile", pid: 9000, tid: 9000 };
    const profile = JSON.parse(readFileSync(join(folder, "rank0.json"), "utf8"));
    for (const event of profile.traceEvents) event.ts += us;
    profile.traceEvents.unshift({ ...start, ts: 1000, dur: us - 1 });
    return join(folderWith({ profile: JSON.stringify(profile) }), "profile");
  };
  const before = withStartUp(1000);
  assert.deepEqual(outcome(gate(before, withStartUp(900000))), PASSES);
  const { causes } = gate(before, withStartUp(900000, { gemmUs: () => 5000 }));
  assert.deepEqual(
    causes.map((row) => row.subject),
    ["gemm"],
  );
});

test("late frames fail by the mean, with their cause", () => {
  const summary = (late) => {
    const [count, vblankNs] = [300, 16666667];
    const pace = { name: "frame", subject: "crtc 0", count, total_ns: (count + late) * vblankNs };
    const histogram = `1215:${count - late} 64:${late}`;
    return JSON.stringify({
      schema: 1,
      sources: [],
      pace: [
        { ...pace, p50_ns: vblankNs, max_ns: 2 * vblankNs, histogram, independent_count: count },
      ],
      critical_path: [{ cause: "gpu-work", subject: "game", total_ns: pace.total_ns }],
      verdict: [{ cause: "engine-held", subject: "ffmpeg", cost_ns: late * vblankNs }],
    });
  };
  const cwd = folderWith({ few: summary(3), some: summary(6), many: summary(75) });
  assert.deepEqual(outcome(gate("few", "some", { cwd })), PASSES);
  assert.deepEqual(outcome(gate("few", "many", { cwd })), [3, "engine-held", "ffmpeg", null]);
});

test("a collective is blamed for its transfer, and not for waiting", () => {
  const waits = gate(
    jobFolder({ ranks: 8, steps: 12 }),
    jobFolder({ ranks: 8, steps: 12, loadUs: onRank(1, 6000, 3000) }),
  );
  assert.equal(waits.status, 0);
  assert.equal(changesOf(waits.waits).oneccl_allreduce, "longer");
  assert.deepEqual(changesOf(waits.durations), { load_batch: "slower" });
  const transfers = gate(usual, jobFolder({ transferUs: 9000 }));
  assert.equal(transfers.status, 3);
  assert.equal(changesOf(transfers.durations).oneccl_allreduce, "slower");
});

test("stalls in some steps fail by the mean, and one slow step does not", () => {
  const stalled = (...steps) =>
    gate(usual, jobFolder({ steps: 12, loadUs: (_, i) => (steps.includes(i) ? 90000 : 3000) }));
  assert.deepEqual(outcome(stalled(2, 5, 9)), [3, "cpu-work", "load_batch", null]);
  assert.equal(stalled(2, 5, 9).pace[0].figure, "mean");
  assert.equal(stalled(5).status, 0);
});

test("without steps, stalls that lengthen the run fail, and a longer capture does not", () => {
  const before = dump(400);
  for (const every of [1, 40, 400]) {
    const stalls = (i) => ({ stallUs: i % every === every >> 1 ? 43 * every : 0 });
    const { status, pace, causes } = gate(before, dump(400, stalls));
    assert.deepEqual([status, ...causes.map((row) => row.cause)], [3, "unknown"]);
    near(pace.at(-1).change_percent, 25, 0.05);
  }
  const uneven = (stallUs) => dump(24, (i) => ({ us: i % 5 ? 100 : 5000, stallUs }));
  assert.equal(gate(uneven(0), uneven(310)).pace.at(-1).change, "slower");
  assert.equal(gate(before, dump(800)).status, 0);
  const oneWildKernel = dump(400, (i) => ({ us: i === 7 ? 17000 : 100 }));
  assert.equal(gate(before, oneWildKernel).status, 0);
});

test("a kernel is matched across launch shapes, if it is launched as often", () => {
  const shaped = (grid, us, every = 10) =>
    dump(400, (i) => ({
      name: `gemm[SIMD16 {${i % every ? 8 : grid}; 1; 1} {32; 1; 1}]`,
      us: i % every ? 100 : us,
    }));
  const diff = gate(shaped(64, 200), shaped(128, 280));
  assert.equal(diff.status, 3);
  assert.deepEqual(changesOf(diff.durations), { gemm: "slower" });
  near(diff.durations[0].change_percent, 40);
  assert.deepEqual(diff.counts.map((row) => row.change).sort(), ["new shape", "old shape"]);
  assert.equal(gate(shaped(64, 200), shaped(128, 200)).status, 0);
  assert.deepEqual(
    gate(shaped(64, 200, 2), shaped(128, 400, 8)).durations.filter((row) => row.kind === "kernel"),
    [],
  );
});

test("addresses in engines' names and ids in threads' are no change", () => {
  const summary = (id, ns) =>
    JSON.stringify({
      schema: 1,
      sources: [],
      duration_ns: ns + 1e6,
      engines: [{ name: `IOQ 0x5613${id}b508.0.0`, requests: 9 }],
      critical_path: [
        { cause: "cpu-work", subject: `thread ${id} (app)`, total_ns: 1e6 },
        { cause: "cpu-work", subject: "layer 1", total_ns: ns },
      ],
    });
  const cwd = folderWith({ a: summary(4100, 1e6), b: summary(5200, 2e6) });
  const diff = gate("a", "b", { cwd });
  assert.deepEqual(diff.counts, []);
  assert.deepEqual(
    [...diff.compared.map((row) => row.name), ...diff.causes.map((row) => row.subject)],
    ["IOQ 0x*.0.0", "layer 1"],
  );
});

test("summaries that 0.1.0 saved still compare", () => {
  const cwd = sample("diff");
  assert.equal(gate("before-0.1.0.json", "before.txt", { cwd }).status, 0);
  const slower = gate("before-0.1.0.json", "after.txt", { cwd });
  assert.deepEqual([slower.status, slower.pace[0].kind, slower.causes], [3, "run", []]);
  assert.deepEqual(changesOf(slower.durations), { vcs0: "slower", ffmpeg: "slower" });
  assert.deepEqual(
    gate("pass-0.1.0.json", "fail.log", { cwd }).divergences.map((row) => row.before_call),
    ["zeEventHostReset"],
  );
});

test("the corpus's planted causes come first", needsCorpus, () => {
  const training = (name) => `training/${name}.tar.xz`;
  const transcode = (depth) => `kernel/lab/transcode${depth}-stock.data`;
  const cases = [
    [training("even"), training("even-again"), PASSES],
    [training("even"), training("straggler"), [3, "straggler", "gemm_kernel", 5]],
    [training("even"), training("regrid"), [3, "gpu-work", "gemm_kernel", null]],
    [
      training("even"),
      training("more-launches"),
      [3, "launch-bound", "Optimizer.step#AdamW.step", null],
    ],
    ["tools/pytorch/healthy", "tools/pytorch/slow", [3, "straggler", "load_batch", 2]],
    [transcode(4), transcode(1), [3, "serialised", "vcs1", null]],
  ];
  for (const [before, after, expected] of cases) {
    const sides = [before, after].map((name) => join(corpusDir, name));
    const diff = gate(...sides);
    assert.deepEqual(outcome(diff), expected, after);
    assert.deepEqual(gate(...sides.map(saved)), diff, after);
  }
});

test("the page names its inputs and draws each change", { skip: browserMissing }, async (t) => {
  const name = "<img src=x onerror=alert(1)>";
  const cwd = folderWith({
    "old.json": output(["-f", "json", dump(100, () => ({ name }))]),
    "new.json": output(["-f", "json", dump(100, () => ({ name, us: 150 }))]),
  });
  for (const round of [1, 2])
    assert.equal(
      run(
        [
          "diff",
          "-o",
          "d.html",
          "-o",
          "d.txt",
          "-o",
          "d.md",
          join(cwd, "old.json"),
          join(cwd, "new.json"),
        ],
        { cwd },
      ).status,
      0,
      `round ${round}`,
    );
  const browser = await launch();
  t.after(() => browser.close());
  const page = await openReport(browser, join(cwd, "d.html"));
  assert.deepEqual(await page.locator(".input code").allInnerTexts(), ["old.json", "new.json"]);
  assert.ok(!(await page.content()).includes(cwd));
  assert.match(await page.locator("#headline").innerText(), /^\w+ time: .* slower/);
  await page.fill("#filter", "onerror");
  assert.equal(await page.locator("figure h3").innerText(), `command ${name}`);
  const [old, later] = await Promise.all(
    ["before", "after"].map((side) => page.locator(`rect.${side}`).first().boundingBox()),
  );
  assert.ok(old.x + old.width < later.x);
  assert.deepEqual(page.problems, []);
});
