// The report in Firefox: it opens, draws, and follows the pointer, the keys and a link.
import assert from "node:assert/strict";
import { join } from "node:path";
import test from "node:test";
import { pathToFileURL } from "node:url";
import { makeReport } from "./browser.mjs";
import { firefoxMissing, launchFirefox } from "./firefox.mjs";
import { scratchDir } from "./support.mjs";

test("a report works in Firefox", { skip: firefoxMissing }, async (t) => {
  const path = makeReport(join(scratchDir(), "frames.html"), "frames", 1100, 1, "html");
  const send = await launchFirefox(t);
  /** Waits until the page is ready and has such an element. */
  async function find(xpath) {
    const value = `/html[@data-state="ready"]${xpath}`;
    return { id: Object.values(await send("FindElement", { using: "xpath", value }))[0] };
  }
  const click = async (xpath) => send("ElementClick", await find(xpath));
  const textOf = async (xpath) => send("GetElementText", await find(xpath));

  await send("Navigate", { url: `${pathToFileURL(path)}#from=16000000&to=26000000` });
  assert.match(await textOf('//*[@id="facts"]'), /GPU 30\.00% busy · 1,100 spans/);
  await click('//*[@id="stage"]//span[.="encoder #3"]');
  assert.match(await textOf('//*[@id="details"]'), /encoder #3.*Duration\s1\.00 ms/s);
  await send("ElementSendKeys", { ...(await find('//*[@id="lanes"]')), text: "n" });
  assert.equal(await textOf('//*[contains(@class, "vis-selected")]'), "encoder #5");

  await click('//button[.="Tables"]');
  await click('//button[.="Processes"]');
  await click('//td[.="compositor"]');
  await find('//tr[@class="current"]');
  await send("Refresh");
  assert.match(await textOf('//*[@class="band current"]'), /Context 103/);
  assert.match(await textOf('//tr[@class="current"]'), /compositor/);
});
