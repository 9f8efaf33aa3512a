// What the tests of batch, index and diff share.
import { spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { scratchDir } from "./support.mjs";

const root = scratchDir();
let folderCount = 0;

/** A new folder with these files, given as an object from relative paths to contents. */
export function folderWith(files) {
  const folder = join(root, `case${++folderCount}`);
  mkdirSync(folder);
  for (const [name, contents] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), contents);
  }
  return folder;
}

export const readJson = (...path) => JSON.parse(readFileSync(join(...path), "utf8"));

export const needsProgram = (name) => ({
  skip: spawnSync(name, ["--version"]).error && `no ${name}`,
});
