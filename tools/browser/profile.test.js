import assert from "node:assert/strict";
import { test } from "node:test";
import { eventually, open } from "./harness.js";

const SENTRY = `var on_watch: bool
query nearest_threat() -> float

tree main {
    selector {
        when(on_watch, abort: self) {
            when(nearest_threat() < 5, abort: self) { wait(1min) }
        }
        wait(1min)
    }
}
`;
const WATCH = `agent = [{ name = "a" }, { name = "b" }, { name = "c" }]

[[step]]
set = { a.on_watch = true, b.on_watch = true }
`;

test("the profile finds the guard that keeps agents awake, as a table and as heat", async (t) => {
  const { page, button, step, text } = await open(t, { "s.bt": SENTRY, "s.toml": WATCH }, "s.bt");
  await step(1);
  await page.getByRole("tab", { name: "Profile" }).click();
  await button("Start profiling").click();
  await button("Stop profiling").waitFor();
  for (const tick of [2, 3, 4, 5]) await step(tick);
  await eventually(text("#profile section p"), /^3 agents in 4 frames.* 1 asleep, 2 kept awake/);
  const costliest = page.locator("#profile tbody").first();
  assert.match(await costliest.innerText(), /^when\(nearest_threat.*\s+8\s+[\d.]+ ms\s+–\s+2$/);

  const hot = page.locator('.box[style*="--heat: 1"]');
  await eventually(() => hot.count(), 1);
  await costliest.click();
  await eventually(() => hot.getAttribute("aria-selected"), "true");

  await button("Stop profiling").click();
  await step(6);
  await page.getByRole("tab", { name: "Run" }).click();
  await eventually(() => hot.count(), 0);
  await page.getByRole("tab", { name: "Profile" }).click();
  await eventually(() => hot.count(), 1);
  assert.match(await text("#profile section p")(), /in 4 frames/);
});
