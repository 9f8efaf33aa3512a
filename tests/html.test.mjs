// The HTML file itself, without a browser: its size, its policy, and that text stays text.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";
import { makeReport } from "./browser.mjs";
import { scratchDir } from "./support.mjs";

const path = join(scratchDir(), "report.html");
const html = (shape, spans, lanes, ...rest) =>
  readFileSync(makeReport(path, shape, spans, lanes, "html", ...rest));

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

test("a page that links to the viewer is small, and quotes the link", () => {
  const page = String(html("requests", 30, 1, '../a"b.js'));
  assert.ok(page.length < 6000, String(page.length));
  assert.ok(page.includes('<script src="../a&#34;b.js"'));
});
