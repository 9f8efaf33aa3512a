// Writes a long trace from the models that are too slow to run for a gigabyte: it repeats one
// stretch, with times and ids moved on.
//
//   node bench/gen_long.mjs training|stacks|scheduler|frames MEGABYTES
import { once } from "node:events";

import { modelGame } from "./gen_game.mjs";
import { train } from "./training.mjs";

/**
 * @typedef {object} Stretch
 * @property {string} [head]
 * @property {string} body
 * @property {string} [tail]
 * @property {Record<string, number>} strides What each copy adds to the number after each text
 */

/** @param {number} frames Python frames around each operator @returns {Stretch} */
function training(frames) {
  const steps = 4;
  const { profiles, durationNs } = train({ ranks: 1, steps, frames });
  const [start, end] = [profiles[0].indexOf("[\n") + 2, profiles[0].lastIndexOf("\n]")];
  return {
    head: profiles[0].slice(0, start),
    body: `${profiles[0].slice(start, end)},\n`,
    tail: '{"ph":"M","name":"process_name","pid":9000,"args":{"name":"python"}}]}\n',
    strides: { '"ts":': Math.ceil(durationNs / 1000), '"correlation":': 1000, "Step#": steps },
  };
}

/** @param {number} seconds @param {Parameters<typeof modelGame>[0]} options @returns {Stretch} */
function game(seconds, options) {
  const frames = 60 * seconds;
  // The model runs half a frame past the last.
  const { lines } = modelGame({ ...options, frames: frames - 0.499, layout: "trace-cmd" });
  return {
    body: `${lines.join("\n")}\n`,
    strides: { "] ": seconds, "seq=": frames, "seqno=": 3 * frames },
  };
}

/** @type {Record<string, () => Stretch>} */
const stretches = {
  training: () => training(0),
  stacks: () => training(100),
  scheduler: () => game(1, { noise: 20, stutters: { 20: "cpu-held" } }),
  frames: () => game(5, { stutters: { 50: "cpu-held", 150: "engine-held", 250: "gpu-work" } }),
};

const [, , name, megabytes] = process.argv;
const { head = "", body, tail = "", strides } = stretches[name]();
const keys = Object.keys(strides);
const pieces = [...body.matchAll(new RegExp(`([^]*?(${keys.join("|")}))(\\d+)`, "g"))];
const numbers = pieces.map(([, text, key, digits]) => ({
  text,
  first: Number(digits),
  stride: strides[key],
}));
const rest = body.slice(pieces.at(-1).index + pieces.at(-1)[0].length);

process.stdout.write(head);
for (let copy = 0, left = Number(megabytes) * 1e6; left > 0; copy++) {
  let out = "";
  for (const { text, first, stride } of numbers) out += text + (first + copy * stride);
  out += rest;
  if (out.length > left) out = out.slice(0, out.indexOf("\n", left) + 1);
  left -= out.length;
  if (!process.stdout.write(out, "latin1")) await once(process.stdout, "drain");
}
process.stdout.write(tail);
