// Drives a stock Firefox, which Playwright cannot, through its own protocol, Marionette.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { onPath } from "./browser.mjs";
import { scratchDir } from "./support.mjs";

const path = process.env.FIREFOX ?? onPath("firefox-esr", "firefox");
export const firefoxMissing = !path && "there is no firefox-esr on PATH, and FIREFOX is not set";

/** Each is its length in bytes, a colon and JSON. */
async function* messagesFrom(socket) {
  let bytes = Buffer.alloc(0);
  for await (const chunk of socket) {
    bytes = Buffer.concat([bytes, chunk]);
    for (let start; (start = bytes.indexOf(":") + 1);) {
      const end = start + parseInt(bytes.subarray(0, start));
      if (end > bytes.length) break;
      yield JSON.parse(bytes.subarray(start, end));
      bytes = bytes.subarray(end);
    }
  }
}

async function portOf(firefox) {
  for await (const line of createInterface(firefox.stdout)) {
    const port = /Listening on port (\d+)/.exec(line)?.[1];
    if (port) return Number(port);
  }
  throw new Error("Firefox did not start");
}

/** Returns a function that sends a WebDriver command. Firefox ends with the test `t`. */
export async function launchFirefox(t) {
  const profile = scratchDir();
  const preferences = { "marionette.port": 0, "network.dns.disabled": true };
  const lines = Object.entries(preferences).map(([key, value]) => `user_pref("${key}", ${value});`);
  writeFileSync(join(profile, "user.js"), lines.join("\n"));
  const firefox = spawn(path, ["--headless", "--marionette", "--no-remote", "--profile", profile], {
    env: { ...process.env, HOME: profile },
    stdio: ["ignore", "pipe", "ignore"],
  });
  const ended = once(firefox, "exit");
  t.after(() => firefox.kill() && ended);
  const socket = connect(await portOf(firefox), "127.0.0.1");
  t.after(() => socket.destroy());
  firefox.stdout.resume();
  const messages = messagesFrom(socket);
  await messages.next();

  async function send(command, parameters = {}) {
    const text = JSON.stringify([0, 1, `WebDriver:${command}`, parameters]);
    socket.write(`${Buffer.byteLength(text)}:${text}`);
    const [, , error, result] = (await messages.next()).value;
    if (error) throw new Error(`${command}: ${error.message}`);
    return result?.value;
  }

  await send("NewSession", { timeouts: { implicit: 180000 } });
  return send;
}
