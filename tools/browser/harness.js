// Opens `bt ui` in Chromium. `bt`, `chromium`, and a `slayer` with the debug feature must be on the path.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { after } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "playwright-core";

const executablePath = execFileSync("sh", ["-c", "command -v chromium"], {
  encoding: "utf8",
}).trim();
const browser = await chromium.launch({ executablePath });
after(() => browser.close());

/** Starts a program for the length of a test, and gives its first line. */
export async function start(t, command, args, cwd) {
  const child = spawn(command, args, { cwd, stdio: ["ignore", "pipe", "inherit"] });
  t.after(() => child.kill());
  const [line] = await once(createInterface(child.stdout), "line");
  return { child, line };
}

/** Waits until `read` gives what is expected. */
export async function eventually(read, expected) {
  for (const end = Date.now() + 15000; ; await sleep(20)) {
    try {
      const actual = await read();
      return expected instanceof RegExp
        ? assert.match(actual, expected)
        : assert.deepEqual(actual, expected);
    } catch (error) {
      if (Date.now() > end) throw error;
    }
  }
}

export async function open(t, files, ...args) {
  const folder = mkdtempSync(join(tmpdir(), "bt-"));
  const write = (name, text) => writeFileSync(join(folder, name), text);
  Object.entries(files).forEach(([name, text]) => write(name, text));
  const { line: address } = await start(t, "bt", ["ui", "--no-open", ...args], folder);

  const page = await browser.newPage({
    viewport: { width: 1500, height: 860 },
    colorScheme: "dark",
  });
  const faults = [];
  page.setDefaultTimeout(15000);
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("request", (request) => request.url().startsWith(address) || faults.push(request.url()));
  t.after(async () => {
    await page.close();
    rmSync(folder, { recursive: true });
    assert.deepEqual(faults, []);
  });
  await page.goto(address);

  const box = (label) =>
    page.locator(".box").filter({ has: page.getByText(label, { exact: true }) });
  const text = (selector) => () => page.locator(selector).innerText();
  return {
    page,
    folder,
    box,
    text,
    write,
    read: (name) => readFileSync(join(folder, name), "utf8"),
    state: (label) => () => box(label).getAttribute("data-state"),
    button: (name) => page.getByRole("button", { name, exact: true }),
    async enter(label, value) {
      await page.getByLabel(label, { exact: true }).fill(value);
      await page.keyboard.press("Enter");
    },
    async step(to) {
      await page.locator("#step").click();
      await eventually(text("#now"), new RegExp(`^tick ${to} `));
    },
    /** `share` is how far down the target the node is dropped. */
    async drag(from, to, share) {
      // Clear of a box's breakpoint, and inside the narrowest button.
      const grip = Math.min(40, (await from.boundingBox()).width / 2);
      await from.hover({ position: { x: grip, y: 12 } });
      await page.mouse.down();
      const { x, y, width, height } = await to.boundingBox();
      await page.mouse.move(x + width / 2, y + height * share, { steps: 4 });
      await page.mouse.up();
    },
  };
}

export const GUARD = `var health: float = 100
var range: int
var enemy: handle?
event hit
action flee()
action shoot(at: handle, spread: float = 1)
action patrol()

tree main {
    selector {
        // Staying alive comes first.
        when(health < 20) { flee() } // no heroics
        on(hit) { health -= 50 }
        when(enemy != none) {
            cooldown(1s) { shoot(enemy) }
        }
        patrol()
    }
}
`;

export const SCENARIO = `[[step]]
answer = { patrol = "running", flee = "running" }
ticks = 3

[[step]]
raise = ["hit"]
ticks = 3

[[step]]
raise = ["hit"]
ticks = 3
`;

/** The programs and scenarios of one of the repository's examples, by their names. */
export function example(name) {
  const folder = new URL(`../../examples/${name}/`, import.meta.url);
  const names = readdirSync(folder).filter((file) => /\.(bt|toml)$/.test(file));
  return Object.fromEntries(names.map((file) => [file, readFileSync(new URL(file, folder))]));
}
