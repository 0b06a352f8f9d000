// What the page says of a tick is all that happened, and nothing that it cannot know.

import assert from "node:assert/strict";
import { test } from "node:test";
import { GUARD, SCENARIO, eventually, example, open } from "./harness.js";

const FILES = { "guard.bt": GUARD, "guard.toml": SCENARIO };

test("a round that ends within a tick is shown along with the next", async (t) => {
  const { page, box, state, step, text } = await open(t, example("villager"), "villager.bt");
  for (const tick of [1, 2, 3, 4, 5, 6]) await step(tick);
  await eventually(text("#why"), /eat\(\) succeeded[^]*plough\(\) was halted/);

  await page.getByLabel("Search").fill("eat()");
  await eventually(state("eat()"), "succeeded");
  await page.getByLabel("Search").fill("plough()");
  await eventually(state("plough()"), "running");
  await eventually(() => box("plough()").getAttribute("data-left"), "was halted");
  assert.doesNotMatch(await text("#why")(), /not reached/);
});

test("what happened before the timeline began is said not to be known", async (t) => {
  const source = "condition locked()\ntree main { selector { locked() wait(1min) success() } }\n";
  const { box, state, step, text, write } = await open(t, { "door.bt": source }, "door.bt");
  await step(1);
  await eventually(state("locked()"), "failed");

  write("door.bt", `// A reload begins a new timeline.\n${source}`);
  await eventually(text("#source"), /A reload/);
  await step(2);
  await eventually(state("locked()"), "unknown");
  await box("locked()").click();
  await eventually(text("#why"), /locked\(\) [^\n]*not known/);
  await box("success()").click();
  await eventually(text("#why"), /success\(\) was not reached/);
});

test("a halt by the host is shown in the next tick", async (t) => {
  const { box, button, step, text } = await open(t, FILES, "guard.bt");
  await step(1);
  await button("Halt").click();
  await eventually(text("#toast"), /^Halted/);
  await step(2);
  await eventually(text("#why"), /the host halted the agent\npatrol\(\) was halted/);
  await eventually(() => box("patrol()").getAttribute("data-left"), "was halted");
});

test("a variable's breakpoint stops at a change that is undone in the same tick", async (t) => {
  const source = "var busy: bool\ntree main { wait(250ms) busy = true busy = false wait(1min) }";
  const { page, button, text } = await open(t, { "p.bt": source }, "p.bt");
  await page.getByLabel("Break when busy changes").click();
  await button("Play").click();
  await eventually(text("#toast"), "Paused: busy became true, and then false");
  await eventually(text("#now"), /^tick 4 /);
  await eventually(text(".variable.changed"), /was true within the tick/);
});

test("breakpoints outlive a reload of the page", async (t) => {
  const { page, box, button, text } = await open(t, FILES, "guard.bt");
  await page.getByLabel("Break when health changes").click();
  await box("flee()").getByTitle("Breakpoint").click();
  await eventually(() => page.locator(".breaks").count(), 2);

  await page.reload();
  await eventually(() => page.locator(".breaks").count(), 2);
  await button("Play").click();
  await eventually(text("#toast"), "Paused: health became 50");
  await page.getByLabel("Break when health changes").click();
  await button("Play").click();
  await eventually(text("#toast"), "Paused: flee() was entered");
});
