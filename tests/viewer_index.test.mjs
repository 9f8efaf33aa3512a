// The viewer's sorting, packing and level-of-detail index, against doing each the slow way.
import assert from "node:assert/strict";
import test from "node:test";
import { formatTime } from "../reports/viewer/format.js";
import { CHUNK, finish } from "../reports/viewer/jobs.js";
import { Layer } from "../reports/viewer/layer.js";
import { shortNames } from "../reports/viewer/names.js";
import { sortByStart } from "../reports/viewer/order.js";
import { busyPlot, seriesPlot } from "../reports/viewer/plots.js";
import { Samples } from "../reports/viewer/row.js";

let seed = 1;
const below = (limit) => (seed = (seed * 48271) % 2147483647) % limit;

/** A packed layer of [start, end] or [start, end, alarm]. */
function layerOf(spans, maxRows) {
  const [start, end, style] = [0, 1, 2].map((i) =>
    Float64Array.from(spans, (span) => span[i] ?? 0),
  );
  const data = { times: { start, end }, style, alarms: Uint8Array.of(0, 1) };
  const layer = new Layer("", { hasInstants: true }, Uint32Array.from(spans.keys()), data);
  finish(layer.pack(maxRows));
  return layer;
}

const randomSpans = (count, extent, longest) =>
  Array.from({ length: count }, () => below(extent)).map((start) => [
    start,
    start + below(longest),
  ]);

function sampled(row, scale) {
  const samples = new Samples(scale.width);
  row.sample(scale, samples);
  return samples;
}

test("sorting is stable at any length", () => {
  for (const count of [0, 1, 31, 32, 33, 64, 1000, 4097, CHUNK + 77]) {
    const start = Float64Array.from({ length: count }, () => below(300));
    const spans = Uint32Array.from(start.keys());
    finish(sortByStart(spans, { start }));
    assert.deepEqual(
      [...spans],
      [...start.keys()].sort((a, b) => start[a] - start[b]),
    );
  }
});

test("a call lies above those that it makes, and instants at one time are stacked", () => {
  const rows = (spans) => layerOf(spans, 8).rows.map((row) => [...row.spans]);
  assert.deepEqual(
    rows([
      [0, 4],
      [4, 9],
      [0, 10],
      [10, 12],
    ]),
    [
      [2, 3],
      [0, 1],
    ],
  );
  assert.deepEqual(
    rows([
      [5, 5],
      [5, 5],
      [6, 6],
    ]),
    [[0, 2], [1]],
  );
});

test("every span is in one row, and only the last row overlaps", () => {
  const spans = randomSpans(3000, 100000, 300);
  const { rows, overflows } = layerOf(spans, 4);
  assert.ok(overflows);
  assert.equal(new Set(rows.flatMap((row) => [...row.spans])).size, spans.length);
  for (const row of rows.slice(0, -1))
    row.spans.forEach((span, i) => assert.ok(!i || spans[row.spans[i - 1]][1] <= spans[span][0]));
});

test("at any zoom, the load that is drawn is the true one to within a pixel", () => {
  const spans = [...randomSpans(20000, 1000000, 40), ...randomSpans(20, 1000000, 9000)];
  const isBusy = new Uint8Array(1100000);
  for (const [start, end] of spans) isBusy.fill(1, start, end);
  const [row] = layerOf(spans, 1).rows;
  for (const nsPerPixel of [1, 7, 50, 400, 5000]) {
    const from = below(1000000 - 199 * nsPerPixel);
    const samples = sampled(row, { from, to: from + 200 * nsPerPixel, width: 200 });
    for (const { span, left, right } of samples.boxes)
      samples.add(left, right, right - left, 1, span, 0);
    for (let x = 0, drawn = 0, truth = 0; x < 200; x++) {
      drawn += samples.covered[x];
      for (let ns = 0; ns < nsPerPixel; ns++)
        truth += isBusy[from + x * nsPerPixel + ns] / nsPerPixel;
      assert.ok(Math.abs(drawn - truth) < 0.6 && samples.covered[x] < 1.001, `${nsPerPixel}: ${x}`);
    }
  }
});

test("among 100,000 spans, a flagged one and an outlier are found at the widest zoom", () => {
  const spans = Array.from({ length: 100000 }, (_, i) => [1000 * i, 1000 * i + 10]);
  spans[31337].push(1);
  spans[70500][1] += 500;
  const layer = layerOf(spans, 8);
  const { alarm, flagged, longest } = sampled(layer.rows[0], { from: 0, to: 1e8, width: 100 });
  assert.deepEqual(
    [...flagged].filter((_, x) => alarm[x]),
    [31337],
  );
  assert.ok([30, 31].includes(alarm.indexOf(1)));
  assert.equal(longest[70], 70500);
  assert.deepEqual(layer.outliers, [70500]);
});

test("a plot keeps a spike of one point, and its gaps", () => {
  const times = Float64Array.from({ length: 100000 }, (_, i) => i);
  const values = new Float32Array(times.length).fill(5).fill(NaN, 49999, 60000);
  values[12345] = 90;
  const plot = seriesPlot({ name: "", unit: "", times, values });
  const { least, greatest } = plot.outline({ from: 0, to: 100000, width: 10 });
  assert.deepEqual([...least], [5, 5, 5, 5, 5, NaN, 5, 5, 5, 5]);
  assert.deepEqual([greatest[0], greatest[1], greatest[2], plot.ceiling], [5, 90, 5, 90]);
});

test("times keep the digits that are asked for", () => {
  const plain = (...args) => formatTime(...args).replaceAll("\u202f", "_");
  assert.equal(plain(1234567891), "1.234_567_891 s");
  assert.equal(plain(2500000, 500000), "2.5 ms");
  assert.equal(plain(0), "0 ns");
});

test("the load of a steady workload is level wherever its frames are too narrow to see", () => {
  const frames = Array.from({ length: 40000 }, (_, i) => [16667 * i, 16667 * i + 5000]);
  const [row] = layerOf(frames, 1).rows;
  const outline = (pixelsPerFrame) =>
    busyPlot(row, row).outline({ from: 1e8, to: 1e8 + (500 * 16667) / pixelsPerFrame, width: 500 })
      .least;
  for (const pixelsPerFrame of [0.1, 0.48, 0.95, 1.05, 1.7, 2.1, 3.3, 5, 7])
    assert.ok(
      outline(pixelsPerFrame).every((share) => Math.abs(share - 0.3) < 0.02),
      `${pixelsPerFrame}`,
    );
  assert.deepEqual([Math.min(...outline(20)), Math.max(...outline(20))], [0, 1]);
});

test("short names differ, wherever the long ones do", () => {
  const names = Array.from({ length: 500 }, () =>
    Array.from(
      { length: 3 + below(4) },
      () => `${"at::native::detail::".repeat(2)}${"abc"[below(3)]}`,
    ).join(),
  );
  const short = shortNames([...names, "brief"], 40);
  assert.equal(short.size, new Set(names).size);
  assert.equal(new Set([...short.values()].map((parts) => parts.join(""))).size, short.size);
  assert.ok([...short].every(([name, parts]) => parts.join("").length < name.length / 2));
});
