// Late frames and their causes: in modelled games with planted stutters, and in a real kernel's.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { CAUSES, SAMPLE, modelGame } from "../bench/gen_game.mjs";
import { corpusDir, needsCorpus, sample, spawn, summaryOf } from "./support.mjs";
import { casePath, file, line, summarise, without } from "./support_traces.mjs";

const SUBJECTS = {
  "cpu-held": "cc1plus",
  "cpu-work": "physics",
  "engine-held": "recorder",
  "gpu-work": "game",
  "low-frequency": "card0",
};
const STUTTERS = Object.fromEntries([...CAUSES, ...CAUSES].map((cause, i) => [5 + 9 * i, cause]));
const lateness = (frames) => frames.map(({ sequence, missed }) => [sequence, missed]);
const sum = (rows, key) => rows.reduce((total, row) => total + row[key], 0);

let seed = 0;
for (const layout of ["perf", "trace-cmd", "tracefs"]) {
  for (const kernel of ["stock", "guc"]) {
    test(`each planted stutter is found, with its cause (${layout}, ${kernel})`, () => {
      for (const updatesPipe of [false, true]) {
        const options = { layout, kernel, updatesPipe, seed: ++seed, frames: 130, noise: 8 };
        const { lines, shown, late } = modelGame({ ...options, stutters: STUTTERS });
        const summary = summarise(lines);

        assert.equal(late.length, 10);
        assert.deepEqual(lateness(summary.late_frames), lateness(late));
        assert.deepEqual(
          summary.late_frames.map(({ cause, subject }) => [cause, subject]),
          late.map(({ cause }) => [cause, SUBJECTS[cause]]),
        );
        assert.deepEqual(summary.verdict.map(({ cause }) => cause).sort(), CAUSES);
        assert.ok(Math.abs(sum(summary.verdict, "cost_ns") / sum(late, "missed") - 1e9 / 60) < 1e4);
        assert.equal(summary.displays[0].frames, shown.length);
        assert.equal(sum(summary.critical_path, "total_ns"), summary.duration_ns);
      }
    });
  }

  test(`a desktop that has little to show has no late frame (${layout})`, () => {
    // The last has a busy thread on the compositor's CPU, which a timer's wake-up interrupts.
    for (const options of [{ pause: [2e4, 2e5] }, { pause: [2e4, 2e4] }, { hasHog: true }]) {
      const { lines, late } = modelGame({ layout, frames: 300, pause: [2e4, 2e5], ...options });
      const summary = summarise(lines);

      assert.ok(late.length > 20);
      assert.deepEqual([summary.late_frames, summary.verdict], [[], []]);
    }
  });
}

test("a game that paces itself is late only when it stutters", () => {
  for (const pause of [4000, 20000]) {
    const { lines, shown } = modelGame({ pause: [pause, pause], stutters: { 20: "cpu-work" } });

    assert.deepEqual(
      summarise(lines).late_frames.map(({ sequence, missed, cause }) => [sequence, missed, cause]),
      [[shown[20].sequence, shown[20].missed - shown[19].missed, "cpu-work"]],
    );
  }
});

test("when every frame is late, the cause is the longest part", () => {
  const stutters = Array(60).fill("gpu-work");
  const { lines, late } = modelGame({ frames: 60, stutters });
  const { displays, verdict } = summarise(lines);

  assert.equal(displays[0].late, late.length - 1);
  assert.deepEqual(
    verdict.map(({ cause, subject }) => [cause, subject]),
    [["gpu-work", "game"]],
  );
});

test("without markers, the thread is named", () => {
  const { lines } = modelGame({ frames: 30, hasMarkers: false, stutters: { 9: "cpu-work" } });
  assert.deepEqual(
    summarise(lines).late_frames.map(({ subject }) => subject),
    ["game"],
  );
});

test("any one of the display's events is enough to count frames", () => {
  const { lines, late } = modelGame({ updatesPipe: true, frames: 130, stutters: STUTTERS });

  for (const pattern of [/_delivered/, /drm_vblank_event:/, /pipe_update/]) {
    const { late_frames: found } = summarise(without(pattern, lines));
    assert.deepEqual(lateness(found), lateness(late), `${pattern}`);
  }
  const [display] = summarise(without(/drm_vblank/, lines)).displays;
  assert.equal(display.frames, lines.filter((text) => /pipe_update/.test(text)).length);
});

test("without the scheduler's events, frames that the GPU made late are still found", () => {
  const stutters = { 10: "gpu-work", 20: "engine-held", 30: "cpu-work" };
  const { lines, late } = modelGame({ frames: 60, stutters });
  const summary = summarise(without(/sched_|mark_write/, lines));

  assert.deepEqual(lateness(summary.late_frames), lateness(late.slice(0, 2)));
  assert.deepEqual(
    summary.late_frames.map(({ subject }) => subject),
    ["game", "recorder"],
  );
  assert.equal(summary.threads, undefined);
});

test("a vblank that a program asked for is no frame, and lost events make none late", () => {
  const request = [
    line(0, "i915:i915_request_add: dev=0, engine=0:0, ctx=4, seqno=2", "game 9"),
    line(40000, "dma_fence:dma_fence_signaled: driver=i915 timeline=x context=4 seqno=2"),
  ];
  const event = (us, kind, seq) =>
    line(us, `drm:drm_vblank_event${kind}: file=0xab, crtc=1, seq=${seq}`);
  const flips = [event(0, "_delivered", 7), request, event(50000, "_delivered", 10)];
  const asked = [event(50001, "_queued", 11), event(66667, "_delivered", 11)];
  const { displays, late_frames: late } = summarise([flips, asked]);

  assert.deepEqual([displays[0].crtc, displays[0].frames], [1, 2]);
  assert.deepEqual(lateness(late), [[10, 2]]);
  assert.deepEqual(summarise([flips, "CPU:1 [LOST 9 EVENTS]", asked]).late_frames, []);
});

test("a window has the late frames that were shown in it", () => {
  const path = sample("kernel/game.txt");
  const all = summaryOf([path]).late_frames;

  assert.deepEqual(summaryOf(["--from", "200ms", path]).late_frames, all.slice(1));
});

test("the sample is what the generator writes", () => {
  const written = `${modelGame(SAMPLE).lines.join("\n")}\n`;
  assert.equal(readFileSync(sample("kernel/game.txt"), "utf8"), written);
});

/** The summary of one of the lab's recordings, as its own tool prints it. */
function labSummary(name) {
  const path = join(corpusDir, "kernel/lab", name);
  const { stdout } = name.endsWith(".dat")
    ? spawn("trace-cmd", ["report", "-t", "-i", path])
    : spawn("perf", ["script", "--force", "--ns", "-i", path]);
  return summaryOf([file("lab.txt", [stdout])]);
}

for (const name of ["game-stock.data", "game-polled.dat"]) {
  test(`the late frames of ${name}`, needsCorpus, () => {
    const notes = readFileSync(join(corpusDir, "kernel/lab", `${name}.notes.csv`), "utf8")
      .trim()
      .split("\n")
      .map((row) => row.split(","));
    const flips = notes.filter(([what]) => what === "flip");
    const late = flips.slice(1).flatMap(([, sequence, , shownNs], i) => {
      const planted = notes.find(
        ([what, , from, to]) => what !== "flip" && +from < +shownNs && +to > +flips[i][3],
      );
      const missed = sequence - flips[i][1] - 1;
      return missed ? [{ sequence: +sequence, missed, planted }] : [];
    });
    const { displays, late_frames: found } = labSummary(name);

    assert.equal(displays[0].frames, flips.length);
    assert.deepEqual(lateness(found), lateness(late));
    for (const [i, { planted }] of late.entries())
      if (planted)
        assert.deepEqual(
          [found[i].cause, found[i].process],
          [planted[0].replace("own-", ""), planted[1]],
        );
  });
}

test("the lab's transcodes and desktops get the right verdicts", needsCorpus, () => {
  const [first] = labSummary("transcode1-stock.data").verdict;

  assert.deepEqual([first.cause, first.subject], ["serialised", "vcs1"]);
  assert.ok(Math.abs(first.cost_ns / 0.7e9 - 1) < 0.1, `${first.cost_ns}`);
  for (const name of ["transcode4-stock.data", "desktop-stock.data", "desktop-polled.dat"])
    assert.deepEqual(labSummary(name).verdict, [], name);
});

test("vblanks alone are no frames", needsCorpus, () => {
  const summary = summaryOf([casePath("kernel/vblank-frames.txt")]);

  assert.deepEqual([summary.duration_ns, summary.engines[0].busy_ns], [100e6, 18e6]);
  assert.deepEqual([summary.displays[0].frames, summary.displays[0].vblanks], [0, 4]);
  assert.deepEqual(summary.late_frames, []);
});
