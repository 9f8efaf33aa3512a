// The kernel captures of the corpus, against their right answers.
import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import {
  corpusDir,
  findingTotal,
  needsCorpus,
  output,
  parseCsv,
  spansOf,
  summaryOf,
} from "./support.mjs";
import { shareRight, sum } from "./support_kernel.mjs";

const path = (name) => join(corpusDir, "kernel", name);
const read = (name) => fs.readFileSync(path(name), "utf8");

test("a real low-level capture", needsCorpus, () => {
  const { engines, contexts, processes } = summaryOf([path("real/gtv-h264encode-lowlevel.txt")]);
  assert.deepEqual(
    engines.map((e) => [e.name, e.requests, (100 - e.busy_percent).toFixed(2)]),
    [
      ["rcs0", 958, "84.26"],
      ["vcs0", 60, "99.87"],
    ],
  );
  assert.equal(contexts.length, 9);
  assert.deepEqual(Object.fromEntries(processes.map((p) => [p.name, p.requests])), {
    Xorg: 546,
    h264encode: 180,
    compiz: 177,
    code: 115,
  });
});

test("a tiny real capture", needsCorpus, () => {
  assert.match(
    output(["-f", "classic", path("real/gtv-ffmpeg-tiny-lowlevel.txt")]),
    /10\.72% busy\nRing0: 2 batches, 284\.00 .*\nRing2: 2 batches, 208\.50 /,
  );
});

test("a real stock kernel's late retires are not busy time", needsCorpus, () => {
  const file = path("real/gtv-h264enc-allevents.txt");
  const summary = summaryOf([file]);
  assert.equal(sum(summary.engines.map((engine) => engine.requests)), 200);
  assert.ok(summary.engines.every((engine) => engine.busy_ns > 0 && engine.busy_percent < 2));
  assert.ok(findingTotal(summary, "pending-requests") > 0);
  assert.equal(spansOf([file]).filter((span) => span.phase === "wait").length, 45);
});

const PERF_PREFIX = /^ *(.*?) +(\d+) (\[\d+\]) +([\d.]+): +\w+:/gm;
const prefixes = { perf: "$&", "trace-cmd": "  $1-$2 $3 $4: ", tracefs: "  $1-$2 $3 d.s1. $4: " };

for (const name of [
  "4.19",
  "4.19-preempt",
  "5.2",
  "5.2-preempt",
  "6.12-execlists",
  "6.12-execlists-preempt",
  "6.12-guc",
  "6.12-stock",
  "6.14-xe",
])
  for (const [tool, prefix] of Object.entries(prefixes))
    test(`modelled ${name} from ${tool}`, needsCorpus, (t) => {
      const input = read(`modelled/${name}.txt`).replaceAll(PERF_PREFIX, prefix);
      const spans = spansOf([], { input }).filter((span) => span.phase === "execute");
      const share = shareRight(spans, parseCsv(read(`modelled/${name}.txt.truth.csv`)));
      t.diagnostic(`${(100 * share).toFixed(2)}% right`);
      assert.ok(share >= (name.endsWith("preempt") ? 0.99 : 0.999));

      const ends = {};
      for (const span of spans.sort((a, b) =>
        Number(a.start_ns - b.start_ns || a.end_ns - b.end_ns),
      )) {
        assert.ok(span.start_ns >= (ends[span.engine] ?? 0n));
        ends[span.engine] = span.end_ns;
      }
    });

test("every layout of perf and trace-cmd", needsCorpus, () => {
  const layouts = read("layouts/tool-layouts.txt").split(/^\$ /m).slice(1);
  assert.equal(layouts.length, 20);
  for (const input of layouts) {
    const [commandLine] = input.split("\n");
    const spans = spansOf([], { input });
    const { engine, context, id, process, start_ns } = spans[0];
    assert.deepEqual([engine, context, id], ["rcs0", "57", "12"], commandLine);
    assert.equal(process, commandLine.includes("-F time") ? "" : "demo", commandLine);
    assert.equal(
      start_ns / 10000n,
      commandLine.includes("--reltime")
        ? 0n
        : 81234567n + (commandLine.includes("trace-cmd") ? 1n : 0n),
      commandLine,
    );
    assert.ok(
      spans.some((span) => span.phase === "wait"),
      commandLine,
    );
    assert.equal(
      findingTotal(summaryOf([], { input }), "lost-events"),
      /DROPPED|LOST/.test(input) ? 37 : 0,
    );
  }
});
