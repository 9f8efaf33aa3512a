// Selecting part of a trace changes what is shown, not what is true of it.
import assert from "node:assert/strict";
import { test } from "node:test";
import { findingTotal, run, sample, spansOf, summaryOf } from "./support.mjs";

const trace = sample("kernel/desktop.txt");
const whole = summaryOf([trace]);

/** A command that is submitted at `submitted` and runs from `start` for 100 us. */
const command = (name, submitted, start) =>
  `Thread 1 Device 0x1 : ${name} [ns] ${submitted}000 (append) ${submitted}000 (submit) ` +
  `${start}000 (start) ${start + 100}000 (end)\n`;

test("--process keeps the process that held the engine", () => {
  const slowest = whole.slowest.find((row) => /^Xorg/.test(row.name) && /^gem/.test(row.held_by));
  const selected = summaryOf([trace, "--process", "Xorg"]).slowest;
  assert.deepEqual(
    selected.find((row) => row.name === slowest.name),
    slowest,
  );
});

test("times count from the start of the trace, whatever the window", () => {
  const gap = whole.idle_gaps.find((row) => row.at_ns > 2e6);
  const from = gap.at_ns - 1e6;
  const part = summaryOf([trace, "--from", `${from}ns`]);
  assert.deepEqual([part.origin_ns, part.from_ns], [whole.origin_ns, from]);
  assert.deepEqual(
    part.idle_gaps.find((row) => row.engine === gap.engine && row.at_ns === gap.at_ns),
    gap,
  );
});

test("leaving out engines moves neither end of the trace", () => {
  const part = summaryOf([trace, "-i", "bcs0", "-i", "vcs0", "-i", "vcs1"]);
  assert.deepEqual([part.origin_ns, part.duration_ns], [whole.origin_ns, whole.duration_ns]);
  assert.deepEqual(
    part.engines,
    whole.engines.filter((engine) => engine.name === "rcs0"),
  );
});

test("a window counts what ran in it, with all of its phases", () => {
  const input = command("first", 1000, 1010) + command("second", 1020, 1500);
  const names = (summary) => summary.commands.map((row) => row.name);
  const early = summaryOf(["--to", "200us"], { input });
  assert.deepEqual([names(early), early.engines[0].requests], [["first"], 1]);

  const late = summaryOf(["--from", "550us"], { input });
  assert.deepEqual(names(late), ["second"]);
  assert.equal(late.slowest[0].ready_ns, 480_000);
});

test("--rank selects as --process does", () => {
  const ranks = sample("unitrace/ranks.json");
  const { name } = summaryOf([ranks]).processes.find((process) => process.rank === 1);
  const spans = spansOf([ranks, "--rank", "1"]);
  assert.ok(spans.length);
  assert.deepEqual(spans, spansOf([ranks, "--process", name]));
  assert.equal(findingTotal(summaryOf([ranks, "--rank", "9"]), "unmatched-option"), 1);
});

test("--skip-box says how many rows it left out", () => {
  const queued = spansOf([trace]).filter((span) => span.phase === "queued").length;
  assert.ok(queued);
  assert.match(
    run([trace, "-f", "csv", "-x", "queue"]).stderr,
    RegExp(`not-drawn \\(${queued}\\)`),
  );
});
