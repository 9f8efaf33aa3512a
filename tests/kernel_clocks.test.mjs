// Kernel traces with a corrupt timestamp, a clock that starts again, or a cut between two files.
import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { test } from "node:test";

import { buildDir, findingTotal, run, spansOf, spawn, summaryOf } from "./support.mjs";
import { file, findingsOf, line, summarise } from "./support_traces.mjs";

const generate = (...args) =>
  spawn(join(buildDir, "bench/gen_kernel"), args).stdout.trimEnd().split("\n");
const shifted = (text, seconds) =>
  text.replace(/\] +(\d+)\./, (_, whole) => `] ${Number(whole) + seconds}.`);
const total = ({ engines }, key) => engines.reduce((sum, engine) => sum + engine[key], 0);
const names = (rows) => rows.map((row) => row.name).sort();

for (const kernel of ["execlists", "guc", "xe"]) {
  const lines = generate("-n", "300", kernel);
  const whole = summarise(lines);

  test(`one timestamp that is 1,000 s off is clamped (${kernel})`, () => {
    const middle = [...Array(9).keys()].map((i) => 500 + i);
    for (const index of [0, 1, 2, ...middle, lines.length - 2, lines.length - 1]) {
      for (const seconds of [1000, -1000]) {
        const summary = summarise(lines.with(index, shifted(lines[index], seconds)));
        const where = `line ${index} by ${seconds}`;

        assert.equal(findingTotal(summary, "impossible-timestamps"), 1, where);
        assert.equal(total(summary, "requests"), total(whole, "requests"), where);
        assert.ok(Math.abs(total(summary, "busy_ns") / total(whole, "busy_ns") - 1) < 0.02, where);
        assert.ok(Math.abs(summary.duration_ns / whole.duration_ns - 1) < 0.02, where);
      }
    }
  });

  test(`two neighbours that are 1,000 s late are clamped (${kernel})`, () => {
    const summary = summarise(
      lines.map((text, i) => (i === 500 || i === 501 ? shifted(text, 1000) : text)),
    );

    assert.equal(findingTotal(summary, "impossible-timestamps"), 2);
    assert.equal(summary.duration_ns, whole.duration_ns);
  });

  test(`a second capture on a lower clock keeps its requests (${kernel})`, () => {
    const long = generate("-n", "3000", "-s", "2", kernel);
    const first = summarise(long);

    for (const seconds of [-1000, -2, 0]) {
      const summary = summarise([long, lines.map((text) => shifted(text, seconds))]);

      for (const key of ["requests", "busy_ns"])
        assert.equal(total(summary, key), total(first, key) + total(whole, key), `${seconds} s`);
      assert.equal(findingTotal(summary, "clock-restarted"), 1);
    }
  });

  test(`a capture that was cut into files reads as it does whole (${kernel})`, () => {
    const parts = [lines.slice(0, 401), lines.slice(401, 404), lines.slice(404)].map((part, i) =>
      file(`part${i}.txt`, part),
    );
    const { engines, processes, contexts } = summaryOf(parts);
    const figures = (rows) => rows.map((row) => ({ ...row, source: undefined }));

    assert.deepEqual(
      [engines, processes].map(figures),
      [whole.engines, whole.processes].map(figures),
    );
    assert.equal(contexts.length, whole.contexts.length);
    assert.deepEqual(figures(spansOf(parts)), figures(spansOf([file("whole.txt", lines)])));
  });

  test(`the parts of a capture may come in any order (${kernel})`, () => {
    const cuts = [0, 300, 304, 700, lines.length];
    const parts = [0, 1, 2, 3].map((i) => file(`piece${i}.txt`, lines.slice(cuts[i], cuts[i + 1])));

    for (const order of [
      [3, 2, 1, 0],
      [0, 2, 1, 3],
      [1, 3, 0, 2],
    ])
      assert.deepEqual(summaryOf(order.map((i) => parts[i])), summaryOf(parts), `${order}`);
    const archive = `${parts[0]}.tar`;
    spawn("tar", [
      "czf",
      archive,
      "-C",
      dirname(parts[0]),
      ...[2, 0, 3, 1].map((i) => `piece${i}.txt`),
    ]);
    assert.equal(total(summaryOf([archive]), "busy_ns"), total(whole, "busy_ns"));
    assert.deepEqual(summaryOf([archive]).findings, whole.findings);
    const piped = summaryOf([parts[1], "-"], { input: `${lines.slice(0, 300).join("\n")}\n` });
    assert.equal(findingTotal(piped, "unjoined-parts"), 2);
  });

  test(`captures that --offset overlays keep their own engines (${kernel})`, () => {
    const files = [
      file("first.txt", lines),
      file(
        "later.txt",
        lines.map((text) => shifted(text, 5)),
      ),
    ];

    for (const offset of ["-5s", "later.txt=-5s", "first.txt=5s"]) {
      const summary = summaryOf([`--offset=${offset}`, ...files]);

      assert.equal(summary.engines.length, 2 * whole.engines.length, offset);
      assert.equal(total(summary, "busy_ns"), 2 * total(whole, "busy_ns"), offset);
    }
    assert.equal(summaryOf(["--offset=-1s", ...files]).engines.length, whole.engines.length);
  });

  test(`captures share engines and processes, unless they overlap (${kernel})`, () => {
    const first = file("first.txt", lines);
    const later = file(
      "later.txt",
      lines.map((text) => shifted(text, 5)),
    );

    for (const summary of [summaryOf([first, later]), summaryOf([later, first])]) {
      assert.deepEqual(names(summary.engines), names(whole.engines));
      assert.deepEqual(names(summary.processes), names(whole.processes));
      assert.equal(total(summary, "busy_ns"), 2 * total(whole, "busy_ns"));
    }
    assert.equal(
      summaryOf([first, file("other.txt", lines)]).engines.length,
      2 * whole.engines.length,
    );
  });
}

const request = (us, event, seqno, more = "") =>
  line(us, `i915:i915_request_${event}: dev=0, engine=0:0, ctx=7, seqno=${seqno}${more}`);
const runOf = (seqno, fromUs, toUs) => [
  request(fromUs, "add", seqno),
  request(fromUs, "in", seqno, ", port=0"),
  request(toUs, "out", seqno, ", completed?=1"),
];

test("a part with no requests is read if the capture goes on, and else refused", () => {
  const quiet = file(
    "quiet.txt",
    [0, 10].map((us) => line(us, "irq:softirq_entry: vec=1")),
  );
  const busy = file("busy.txt", runOf(2, 750, 1000));

  for (const files of [
    [quiet, busy],
    [busy, quiet],
  ])
    assert.equal(summaryOf(files).engines[0].busy_percent, 25);
  const { status, stderr } = run([quiet, file("much-later.txt", runOf(2, 9e6, 1e7))]);
  assert.equal(status, 1);
  assert.match(stderr, /quiet.txt: is a kernel trace with no GPU requests/);
});

test("a clamped span says so, and --raw shows it as recorded", () => {
  const path = file("late.txt", [runOf(2, 0, 1e9), runOf(4, 100, 200)]);
  const [span] = spansOf([path]).filter((s) => s.phase === "execute");
  const [raw] = spansOf(["--raw", path]).filter((s) => s.phase === "execute");

  assert.deepEqual([span.quality, span.end_ns - span.start_ns], ["clamped", 99_999n]);
  assert.equal(raw.end_ns - raw.start_ns, 1000n * 10n ** 9n);
});

test("a second capture begins with its first event of any kind", () => {
  const switches = [...Array(20).keys()].map((i) => line(i * 5e4, "sched:sched_switch: a ==> b"));
  const capture = [switches, runOf(2, 1e6, 1.1e6)];
  const summary = summarise([capture, capture]);

  assert.deepEqual(
    summary.engines.map((engine) => engine.busy_percent.toFixed(1)),
    ["9.1", "9.1"],
  );
});

test("a long silence or a long request is not impossible", () => {
  const summary = summarise([runOf(2, 0, 1e9), runOf(4, 2e9, 2e9 + 100)]);

  assert.deepEqual(findingsOf(summary, "warning"), []);
  assert.equal(summary.engines[0].busy_ns, 1e12 + 1e5);
});

test("buffers that are printed one after another are one capture", () => {
  const lines = generate("-n", "3000", "guc");
  const byKind = ["dma_fence", "i915:"].map((kind) => lines.filter((text) => text.includes(kind)));
  const summary = summarise(byKind.reverse());

  assert.equal(findingTotal(summary, "clock-restarted"), 0);
  assert.equal(total(summary, "busy_ns"), total(summarise(lines), "busy_ns"));
});
