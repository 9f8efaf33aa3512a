// What happens past the limits, and when the machine gets in the way.
import assert from "node:assert/strict";
import { spawn as start } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";

import { buildDir, command, output, sample, scratchDir, spawn } from "./support.mjs";

const trace = sample("kernel/desktop.txt");
const dir = scratchDir();
const env = { ...process.env, G: command, TRACE: trace, GEN: join(buildDir, "bench/gen_kernel") };
// The time limit is far beyond what any case needs; it only turns a hang into a failure.
const shell = (script) => spawn("timeout", ["120", "bash", "-c", script], { cwd: dir, env });

// AddressSanitizer reserves terabytes, so it cannot start under a cap on memory.
const canCap = shell("ulimit -v 1500000; $G --version").status === 0;
const cap = canCap ? "ulimit -v 1500000;" : "";

function assertRefused(script, message) {
  const { status, stdout, stderr } = shell(script);
  assert.match(stderr, message);
  assert.deepEqual([status, stdout], [1, ""]);
}

test("an endless line is refused", () =>
  assertRefused(`${cap} yes | tr -d '\\n' | $G`, /more than 16 MiB/));

test("an endless JSON string is refused", () =>
  assertRefused(
    `${cap} { printf '[{"ph":"X","name":"'; yes | tr -d '\\n'; } | $G`,
    /more than 16 MiB/,
  ));

test("endless contexts are refused", () =>
  assertRefused(
    `${cap} seq -f 'a 1 [0] 1.0: i915:i915_request_add: dev=0, engine=0:0, ctx=%.0f, seqno=1' 9e9 | $G`,
    /more than 1,000,000 engines and contexts/,
  ));

test("a file that unpacks without end is refused", () => {
  shell(
    "yes $(printf '%04000d' 0) | head -c 100000000 | zstd -q > part; cat $(yes part | head -999) > bomb",
  );
  assertRefused(`${cap} $G bomb`, /over 1000 times its size/);
});

test("archives nested too deep are refused", () =>
  assertRefused(
    'cp "$TRACE" 0; for i in 1 2 3 4 5; do tar cf $i $((i - 1)); done; $G 4 >/dev/null && $G 5',
    /more than 4 deep/,
  ));

test("running out of memory is said, and leaves no file", { skip: !canCap }, () => {
  assertRefused(
    "ulimit -v 200000; seq -f 'a 1 [0] 1.0: i915:i915_request_add: dev=0, engine=0:0, ctx=1, seqno=%.0f' 9e9 | $G -o oom.html",
    /out of memory, [\d.]+ \w+ into .+, with [\d.]+ MB in use\n.*head -c/,
  );
  assert.ok(!fs.existsSync(join(dir, "oom.html")));
});

test("a closed pipe ends the run quietly", () => {
  const { stdout, stderr } = shell(
    '$GEN -n 5000 5.2 > long; $G -f csv long | head -c 6; echo " ${PIPESTATUS[0]}"',
  );
  assert.deepEqual([stdout, stderr], ["source 141\n", ""]);
});

/** Whether the process has a file open in the folder. */
function isWriting(pid, folder) {
  try {
    return fs
      .readdirSync(`/proc/${pid}/fd`)
      .some((fd) => fs.readlinkSync(`/proc/${pid}/fd/${fd}`).startsWith(folder));
  } catch {
    return false;
  }
}

for (const signal of ["SIGINT", "SIGKILL"])
  test(`${signal} while writing leaves nothing`, async () => {
    const folder = join(fs.realpathSync(dir), signal);
    shell(`$GEN -n 40000 5.2 > big; mkdir ${signal}`);
    // On a busy machine a run may finish before the signal comes, and is then tried again.
    for (let tries = 0; tries < 50; tries++) {
      const child = start(command, ["-q", "-o", join(folder, "r.trace.json"), join(dir, "big")]);
      const ended = once(child, "exit");
      while (child.exitCode === null && !isWriting(child.pid, folder)) await setImmediate();
      child.kill(signal);
      const [, endedBy] = await ended;
      if (!fs.existsSync(join(folder, "r.trace.json")))
        return assert.deepEqual([endedBy, fs.readdirSync(folder)], [signal, []]);
      JSON.parse(fs.readFileSync(join(folder, "r.trace.json"), "utf8"));
      fs.rmSync(join(folder, "r.trace.json"));
    }
    assert.fail("no run was caught writing");
  });

test("a file that cannot be read is named", () =>
  assertRefused("$G /proc/self/mem", /mem: Input\/output error/));

test("no output depends on the locale or the time zone, or holds the input's folder", () => {
  const inputs = [trace, sample("loader/lit.log"), sample("oa/tgl.record")];
  for (const format of ["text", "json", "csv", "html", "chrome"]) {
    const here = output(["-f", format, ...inputs], { env: { LC_ALL: "C", TZ: "UTC" } });
    assert.ok(
      here ===
        output(["-f", format, ...inputs], { env: { LC_ALL: "de_DE.UTF-8", TZ: "XYZ-9:30" } }),
    );
    assert.ok(!here.includes(sample("")));
  }
});
