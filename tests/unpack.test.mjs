// Compressed files and archives: whole, nested, padded and damaged.
import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";

import { command, findingTotal, run, sample, scratchDir, spawn, summaryOf } from "./support.mjs";

const trace = sample("kernel/desktop.txt");
const text = fs.readFileSync(trace);
const cwd = scratchDir();
const expected = summaryOf([trace]);
const figures = (summary) => summary.engines.map((e) => [e.name, e.requests, e.busy_ns]);
const codes = (summary) => summary.findings.map((finding) => finding.code);

/** What a shell script prints. The folder has the trace as `t`. */
function made(script) {
  const { status, stdout, stderr } = spawn("bash", ["-ec", script], { cwd, encoding: "buffer" });
  assert.equal(status, 0, String(stderr));
  return stdout;
}
fs.writeFileSync(join(cwd, "t"), text);
made("gzip -k t; echo hello > note");

function flipped(bytes, bit) {
  const copy = Buffer.from(bytes);
  copy[bit >> 3] ^= 1 << (bit & 7);
  return copy;
}

/** The summary of `input` as a file, which is also that of it in a pipe. */
function read(input) {
  fs.writeFileSync(join(cwd, "stdin"), input);
  const summary = summaryOf(["stdin"], { cwd });
  assert.deepEqual(summaryOf([], { input }), summary);
  return summary;
}

const lines = String(text).split(/(?<=\n)/);
const thirds = [0, 1, 2].map((i) => gzipSync(lines.slice(i * 500, i * 500 + 500).join("")));

for (const [name, script] of Object.entries({
  "gzip members, one of them empty": "head -9 t | gzip; gzip < /dev/null; tail -n+10 t | gzip",
  "gzip padded with NULs": "cat t.gz; head -c 999 /dev/zero",
  "gzip in zstd in xz": "zstd -c t.gz | xz",
  "gzip in tar in gzip": "tar cz t.gz",
  "zip in gzip": "zip -q - t | gzip",
  "tars that were joined": "tar c --no-recursion .; tar c t",
  "a hole at the start": "head -c 300000 /dev/zero; cat t",
  "a short hole": "head -c 100 /dev/zero; cat t",
  "a hole, compressed": "{ head -c 4096 /dev/zero; cat t; } | zstd",
}))
  test(`${name}: the same figures and findings`, () => {
    const summary = read(made(script));
    assert.deepEqual([figures(summary), codes(summary)], [figures(expected), codes(expected)]);
  });

test("a gzip header may lie across two reads", () => {
  const script = `{ head -c 3 t.gz; sleep 0.1; head -c 11 t.gz | tail -c 8; sleep 0.1;
    tail -c +12 t.gz; } | "${command}" -f json`;
  assert.deepEqual(figures(JSON.parse(made(script))), figures(expected));
  // The first member is made to end at each of the last bytes of a 128 KiB block.
  const named = made("cat t.gz");
  for (let left = 1; left < 14; left++) {
    const first = Buffer.alloc(128 * 1024 - left);
    gzipSync("\n").copy(first);
    assert.deepEqual(codes(read(Buffer.concat([first, named]))), codes(expected));
  }
});

for (const [name, script, fromEnd] of [
  ["gzip", "cat t.gz", 6],
  ["gzip around tar", "tar cz t", 6],
])
  test(`a wrong checksum in ${name} is corrupt, and not cut`, () => {
    const bytes = made(script);
    const summary = read(flipped(bytes, (bytes.length - fromEnd) * 8));
    assert.deepEqual(figures(summary), figures(expected));
    assert.equal(findingTotal(summary, "corrupt-input"), 1);
    assert.equal(findingTotal(summary, "cut-input"), 0);
  });

test("a bad second member is said, and the third is read", () => {
  const lastEnd = (summary) => BigInt(summary.origin_ns) + BigInt(summary.duration_ns);
  for (const bit of [0, 10 * 8 + 1, (thirds[1].length - 6) * 8]) {
    const summary = read(Buffer.concat([thirds[0], flipped(thirds[1], bit), thirds[2]]));
    assert.equal(findingTotal(summary, "corrupt-input"), 1);
    assert.equal(lastEnd(summary), lastEnd(expected));
  }
});

test("a damaged tar header is said, and the next member is read", () => {
  const summary = read(flipped(made("cp note note2; tar c note note2 t"), 1024 * 8));
  assert.deepEqual(figures(summary), figures(expected));
  assert.equal(findingTotal(summary, "corrupt-input"), 1);
});

test("a cut archive gives what can be read, and is cut, not corrupt", () => {
  for (const script of ["cat t.gz", "tar cz t", "tar c t", "zip -q - t", "tar c t | xz"]) {
    const bytes = made(script);
    const summary = read(bytes.subarray(0, Math.floor(bytes.length * 0.9)));
    assert.ok(summary.engines[0].requests > 0 && findingTotal(summary, "cut-input") > 0, script);
    assert.equal(findingTotal(summary, "corrupt-input"), 0, script);
  }
});

test("a file that cannot be unpacked does not cost a folder its other traces", () => {
  made("mkdir logs; cp t logs; head -c 20 t.gz > logs/a.gz");
  const summary = summaryOf(["logs"], { cwd });
  assert.deepEqual(figures(summary), figures(expected));
  assert.equal(findingTotal(summary, "cut-input"), 1);
  assert.match(run(["logs/a.gz"], { cwd }).stderr, /cannot be unpacked: it is cut/);
});

const flips = Number(process.env.GTLINE_FLIPS ?? 20);
for (const script of [
  "cat t.gz",
  "tar cz t",
  "tar c t.gz",
  "tar c t | zstd",
  "xz <t",
  "zip -q - t",
])
  test(`no flipped bit in "${script}" changes the result unsaid`, (t) => {
    const bytes = made(script);
    let seed = 1;
    let said = 0;
    for (let i = 0; i < flips; i++) {
      seed = (seed * 48271) % 2147483647;
      const input = flipped(bytes, seed % (bytes.length * 8));
      const { status, stdout, stderr } = run(["-f", "json"], { input });
      assert.ok(status === 0 || status === 1, stderr);
      if (status || /(corrupt|cut)-input/.test(stderr)) said++;
      else assert.deepEqual(figures(JSON.parse(stdout)), figures(expected));
    }
    assert.ok(said > 0);
    t.diagnostic(`${said} of ${flips} flips were said`);
  });
