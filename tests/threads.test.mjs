// Inputs large enough for every threaded path, which must give the same bytes on any number of threads.
import assert from "node:assert/strict";
import { test } from "node:test";

import { formats, kernel, shapes } from "../bench/inputs.mjs";
import { output, scratchDir, spawn } from "./support.mjs";

const cwd = scratchDir();

const inputs = {
  ...formats,
  // Threads are replayed beside the passes over requests only where there are scheduler events.
  frames: shapes["10,000 frames"],
  "stock i915": shapes["stock i915"],
  // Their ports must not be replayed side by side.
  "virtual engines": (mb) => kernel(mb, 1060, "-V -P -x 0.01 execlists"),
};

for (const [name, script] of Object.entries(inputs))
  test(`${name} is the same on 1, 2 and 7 threads`, () => {
    assert.equal(spawn("bash", ["-c", `${script(4)} | gzip -1 >in`], { cwd }).status, 0);
    for (const format of ["json", "csv"]) {
      const [one, ...others] = ["1", "2", "7"].map((jobs) =>
        output(["-f", format, "-j", jobs, "in"], { cwd }),
      );
      assert.ok(others.every((other) => other === one));
    }
  });
