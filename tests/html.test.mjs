// The HTML file itself, without a browser: its spans, its size, its policy, and that text stays text.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";
import { argumentsOf } from "../reports/viewer/arguments.js";
import { edgesAt } from "../reports/viewer/edges.js";
import { finish } from "../reports/viewer/jobs.js";
import { Trace } from "../reports/viewer/trace.js";
import { exactTimes, idOf } from "../reports/viewer/works.js";
import { makeReport } from "./browser.mjs";
import { buildDir, output, parseCsv, sample, scratchDir, spawn, summaryOf } from "./support.mjs";
import { jobFolder } from "./support_training.mjs";

const path = join(scratchDir(), "report.html");
const html = (shape, spans, lanes, ...rest) =>
  readFileSync(makeReport(path, shape, spans, lanes, "html", ...rest));

/** The trace as the viewer decodes it. */
async function decode(page) {
  const textOf = (id) => new RegExp(`id="${id}">(.*?)</script>`, "s").exec(page)[1];
  globalThis.document = { getElementById: (id) => ({ textContent: textOf(id), remove() {} }) };
  const trace = new Trace();
  await trace.load(() => {});
  return trace;
}

test("every span of a deep, preempted queue reaches the page as the CSV has it", async () => {
  const harsh = "-n 12000 -l 3 -m 0.3 -x 0.01 -P -V execlists".split(" ");
  const input = spawn(join(buildDir, "bench/gen_kernel"), harsh).stdout;
  const [page, csv] = ["html", "csv"].map((format) => output(["-f", format], { input }));
  const [trace, spans] = [await decode(page), parseCsv(csv)];
  const recorded = finish(trace.decodeRecorded());
  const origin = BigInt(trace.summary.originNs);
  assert.ok(trace.blocks.length > 1 && page.length < 700000 + 12 * spans.length);
  assert.equal(trace.count, spans.length);
  spans.forEach((span, i) => {
    const times = [trace.times.start, trace.times.end, recorded.start, recorded.end];
    const rawEnd = span.raw_start_ns + (span.raw_duration_ns > 0 ? span.raw_duration_ns : 0n);
    assert.equal(
      String([
        times.map((all) => origin + BigInt(all[i])),
        trace.phaseOf(i).name,
        trace.qualityOf(i),
        idOf(trace, i),
        // The page has a wait on its thread, and the CSV under its request.
        span.phase === "wait" ? span.context : trace.trackOf(i).name,
        trace.engineOf(i)?.name,
      ]),
      String([
        span.start_ns,
        span.end_ns,
        span.raw_start_ns,
        rawEnd,
        span.phase,
        span.quality,
        span.id,
        span.context,
        span.engine,
      ]),
    );
  });
});

test("times and ids are exact up to 2^64", async () => {
  const spans = parseCsv(readFileSync(makeReport(path, "extremes", 600, 1, "csv"), "utf8"));
  const trace = await decode(html("extremes", 600, 1));
  assert.ok(spans.some((span) => span.raw_duration_ns > 2n ** 63n));
  spans.forEach(({ start_ns, end_ns, raw_start_ns, raw_duration_ns, id }, i) =>
    assert.deepEqual(
      [...Object.values(exactTimes(trace, i)), idOf(trace, i)],
      [start_ns, end_ns, raw_start_ns, raw_duration_ns, id],
    ),
  );
});

test("edges and arguments reach the page, also across blocks", async () => {
  const trace = await decode(html("frames", 40000, 1));
  // A frame is 11 spans: a call, its upload, two other requests, and then the four of its request.
  for (const frame of [0, 7, 1489, 2978, 3000]) {
    const [call, upload, request] = [0, 1, 4].map((span) => 11 * frame + span);
    const edges = (work) => edgesAt(trace, work).map((edge) => Object.values(edge).join());
    assert.deepEqual(edges(request), [
      `submit,${call},true,false`,
      `dependency,${upload},true,true`,
    ]);
    assert.deepEqual(edges(call), [
      `submit,${upload},false,false`,
      `submit,${request},false,false`,
    ]);
    assert.deepEqual(argumentsOf(trace, call), []);
    assert.deepEqual(Object.fromEntries(argumentsOf(trace, request)), {
      pass: "shadows",
      heap: "0xfffffffffffff001",
      frame: String(frame - 1),
      scale: String(frame / 4),
      scene: frame === 7 ? "cave" : "field",
    });
  }
  assert.ok(trace.lists.styles.count < 40, "a work's own values make no style");
});

test("series reach the page with their times, values and gaps", async () => {
  const { series } = await decode(html("counters", 2000, 3));
  assert.equal(series.length, 3);
  for (const { times, values } of series) {
    assert.ok(times.length === 2000 && times.every((time, i) => time === 10000 * i));
    const isRight = (value, i) =>
      i >= 1000 && i < 1100 ? isNaN(value) : value >= 400 && value <= 1090;
    assert.ok(values.length === 2000 && values.every(isRight));
  }
});

for (const [name, args] of [
  ["a training job", [jobFolder({ ranks: 3 })]],
  ["one rank of it", ["--rank", "1", jobFolder({ ranks: 3 })]],
  ["a game", [sample("kernel/game.txt")]],
])
  test(`the drawn path of ${name} adds up to the table's`, async () => {
    const trace = await decode(output(["-f", "html", ...args]));
    const { parts, pieces } = trace.routes.find(({ display }) => !display);
    const totals = parts.map(() => 0);
    pieces.part.forEach((part, i) => (totals[part] += pieces.end[i] - pieces.start[i]));
    const lineOf = ({ cause, subject }, ns) => `${cause} ${subject} ${ns}`;
    assert.deepEqual([pieces.start[0], pieces.end.at(-1)], [0, trace.summary.lengthNs]);
    assert.deepEqual(
      parts.map((part, i) => lineOf(part, totals[i])).sort(),
      summaryOf(args)
        .critical_path.map((row) => lineOf(row, row.total_ns))
        .sort(),
    );
  });

test("a report takes at most 700 KB and 12 bytes a span", () => {
  for (const shape of ["requests", "commands"])
    for (const [spans, lanes] of [
      [30, 1],
      [300000, 8],
      [300000, 512],
    ])
      assert.ok(
        html(shape, spans, lanes).length <= 700000 + 12 * spans,
        `${shape} ${spans} ${lanes}`,
      );
});

test("the same model gives the same bytes", () => {
  assert.ok(html("commands", 50000, 3).equals(html("commands", 50000, 3)));
});

test("the policy allows no request, and no script but the viewer", () => {
  const page = String(html("requests", 30, 1));
  const script = /<script>(.*?)<\/script>/s.exec(page)[1];
  const hash = createHash("sha256").update(script).digest("base64");
  assert.ok(page.includes(`content="default-src 'none'; script-src 'sha256-${hash}';`));
});

test("vis-timeline's notice and licence are kept", () => {
  const page = String(html("requests", 30, 1));
  assert.match(page, /@copyright .* Almende B\.V/);
  assert.match(page, /Permission is hereby granted/);
});

test("markup in a trace adds no tag to the file", () => {
  const tags = (page) =>
    String(page)
      .replace(/.*<body>/s, "")
      .match(/</g).length;
  assert.equal(tags(html("extremes", 100, 1)), tags(html("requests", 30, 1)));
});

test("the columns cannot spell a command to a CI runner, which would be escaped", () => {
  const columns = String(html("requests", 30000, 8)).match(
    /(?<=type="text\/plain" id="[\w-]+">)[^<]*/g,
  );
  assert.ok(columns.join("").length > 100000);
  assert.doesNotMatch(columns.join(""), /[#:]/);
});

test("a page that links to the viewer is small, and quotes the link", () => {
  const page = String(html("requests", 30, 1, '../a"b.js'));
  const shell = page.replace(/ id="data-\w+">[^<]*/g, "");
  assert.ok(shell.length < 1200, shell);
  assert.ok(page.includes('<script src="../a&#34;b.js"'));
});
