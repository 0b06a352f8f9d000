import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { GUARD, SCENARIO, eventually, open, start } from "./harness.js";

const FILES = { "guard.bt": GUARD, "guard.toml": SCENARIO };

test("stepping shows states, the stack, changes and reasons, and scrubbing goes back", async (t) => {
  const { page, box, state, step, text } = await open(t, FILES, "guard.bt");
  for (const tick of [1, 2, 3]) await step(tick);
  await eventually(state("patrol()"), "running");
  await eventually(text("#stack"), "main\nselector\npatrol()");

  await step(4);
  await eventually(state("patrol()"), "halted");
  await eventually(state("health -= 50"), "succeeded");
  await eventually(text(".variable.changed"), /health\s+was 100/);
  await box("flee()").click();
  await eventually(text("#why"), /not reached[^]*when\(health < 20\) was false: health = 100/);

  await page.getByLabel("Tick").fill("2");
  await eventually(text("#now"), "tick 2 · 0.2s · running");
  await eventually(state("patrol()"), "running");
  assert.equal(await page.getByLabel("health", { exact: true }).inputValue(), "100");
  await page.getByLabel("Step back").click();
  await eventually(text("#now"), /^tick 1 /);
});

test("playing stops at a breakpoint on a variable, and at one on a node", async (t) => {
  const { page, box, button, text } = await open(t, FILES, "guard.bt");
  await page.getByLabel("Break when health changes").click();
  await button("Play").click();
  await eventually(text("#toast"), "Paused: health became 50");
  await eventually(text("#now"), /^tick 4 /);

  await page.getByLabel("Break when health changes").click();
  await box("flee()").getByTitle("Breakpoint").click();
  await button("Play").click();
  await eventually(text("#toast"), "Paused: flee() was entered");
  await page.waitForTimeout(400);
  await eventually(text("#now"), /^tick 8 /);
});

test("selecting in the graph or the source selects in the other; search unfolds", async (t) => {
  const { page, box, text } = await open(t, FILES, "guard.bt");
  await box("on(hit)").click();
  await eventually(text(".line.selected"), /on\(hit\)/);
  await page.locator(".line .call").getByText("cooldown").click();
  await eventually(text('.box[aria-selected="true"] .label'), "cooldown(1s)");

  await box("selector").getByTitle("Fold").click();
  await eventually(() => page.locator(".box").count(), 2);
  await page.getByLabel("Search").fill("SHOOT");
  await eventually(text('.box.match[aria-selected="true"]'), "shoot(enemy)");

  const before = await box("main").boundingBox();
  await page.getByLabel("Zoom out").click();
  await eventually(async () => (await box("main").boundingBox()).width < before.width, true);
});

test("what is played with no game saves as a scenario that passes", async (t) => {
  const { page, button, enter, folder, read, state, step, text } = await open(
    t,
    { "guard.bt": GUARD },
    "guard.bt",
  );
  await page.getByLabel("patrol", { exact: true }).selectOption("running");
  await step(1);
  await enter("enemy", "7");
  await step(2);
  await step(3);
  await eventually(state("cooldown(1s)"), "cooling");
  await enter("health", "lots");
  await eventually(text("#variables"), /lots is not a value of type float/);
  await button("hit").click();
  await step(4);
  await button("Halt").click();
  await eventually(text("#toast"), /^Halted/);
  await step(5);

  await enter("Scenario name", "duel");
  await eventually(text("#toast"), "Saved duel.toml");
  assert.match(
    read("duel.toml"),
    /set = \{ enemy = 7 \}\nticks = 2\n.*\nexpect.calls = .*"halt patrol", "start shoot"/,
  );
  assert.match(
    execFileSync("bt", ["test", "duel.toml"], { cwd: folder, encoding: "utf8" }),
    /1 passed/,
  );
  assert.match(read("duel.toml"), /halt = true/);
  await enter("Scenario name", "duel");
  await eventually(text("#toast"), /exists/);
});

test("it attaches to the slayer, follows it, sets a variable, and outlives it", async (t) => {
  const { child, line } = await start(t, "slayer", []);
  const { page, button, enter, state, text } = await open(t, {}, ...line.split(" ").slice(2));
  await eventually(text("#agent"), "slayer 0");
  await eventually(state("reactive selector"), "running");
  await eventually(text("#source"), /tree hunt/);

  // While it hunts, it looks for no other target.
  await page.locator(".box", { hasText: "run_to" }).getByTitle("Breakpoint").click();
  await eventually(text("#toast"), /run_to.* was entered/);
  await page.getByLabel("Break when target changes").click();
  await page.locator(".box", { hasText: "run_to" }).getByTitle("Breakpoint").click();
  await button("Play").click();
  await enter("target", "#1");
  await eventually(text("#toast"), "Paused: target became #1");

  child.kill();
  await eventually(text("#mode"), "the game has gone");
  await page.getByLabel("Tick").fill("0");
  await eventually(text("#now"), /^tick 1 /);
});

test("it opens a recording", async (t) => {
  const recording = readFileSync(
    new URL("../../bindings/debug/tests/fixtures/v1.btr", import.meta.url),
  );
  const { page, state, text } = await open(t, { "bug.btr": recording }, "bug.btr");
  await eventually(text("#why"), /when\(hp < 5\) was true: hp = 1/);
  await page.getByLabel("Step back").click();
  await eventually(state("wait(1min)"), "running");
  assert.equal(await page.getByLabel("hp", { exact: true }).isDisabled(), true);
});

test("a program's text is never markup", async (t) => {
  const markup = "<img src=x onerror=alert(1)><b>";
  const source = `var s = "${markup}"\n/// ${markup}\naction a(s: string)\ntree main { check(s != "") a("${markup}") }`;
  const { page, box, step, text } = await open(t, { "<i>.bt": source }, "<i>.bt");
  await step(1);
  await box(`a("${markup}")`).click();
  await eventually(text("#inspector p"), markup);
  assert.equal(await page.locator("img, aside b, #boxes b, #title i").count(), 0);
});

test("of 2,000 nodes only those in view have elements", async (t) => {
  const branch = (k) => `when(k == ${k}) { timeout(1s) { act(${k}) wait(1s) } }\n`;
  const source = `var k: int action act(k: int) tree main { selector {\n${[...Array(500).keys()].map(branch).join("")} } }`;
  const { page, box, button } = await open(t, { "big.bt": source }, "big.bt");
  await box("main").waitFor();
  assert.ok((await page.locator(".box").count()) < 200);

  // The figure is shown, not judged.
  const pan = () =>
    page.evaluate(async () => {
      const times = [];
      for (let frame = 0; frame < 90; frame++) {
        document
          .getElementById("graph")
          .dispatchEvent(new WheelEvent("wheel", { deltaY: frame < 45 ? 12 : -12 }));
        times.push(await new Promise(requestAnimationFrame));
      }
      return ((times.at(-1) - times[0]) / (times.length - 1)).toFixed(1);
    });
  const near = await pan();
  await button("Fit").click();
  await eventually(async () => (await page.locator(".box").count()) > 1000, true);
  t.diagnostic(`panning takes ${near} ms a frame, and ${await pan()} ms with all in view`);
  await page.getByLabel("Search").fill("act(499)");
  await box("act(499)").click();
});

test("→ after a choice in a list steps, and the timeline marks a halt in its colour", async (t) => {
  const { page, text } = await open(t, FILES, "guard.bt");
  const list = page.getByLabel("flee", { exact: true });
  await list.click();
  await page.keyboard.press("Enter");
  const chosen = await list.inputValue();
  for (const tick of [1, 2, 3, 4]) {
    await page.keyboard.press("ArrowRight");
    await eventually(text("#now"), new RegExp(`^tick ${tick} `));
  }
  assert.equal(await list.inputValue(), "running");
  assert.equal(chosen, "success");
  const corner = (canvas) => [
    ...canvas.getContext("2d").getImageData(canvas.width - 1, 0, 1, 1).data,
  ];
  assert.deepEqual(await page.locator("#marks").evaluate(corner), [0xf5, 0x9a, 0x55, 0xff]);
});

test("a scenario that was played across an edit is saved with a notice", async (t) => {
  const { box, button, enter, step, text, write } = await open(t, FILES, "guard.bt");
  await step(1);
  write("guard.bt", GUARD.replace("health < 20", "health < 200"));
  await box("when(health < 200)").waitFor();
  await enter("Scenario name", "across");
  await eventually(text("#toast"), /^Saved .*across.toml, but the program has changed/);

  write("guard.toml", "[[step]]\nset.gone = 1");
  await button("Restart").click();
  await eventually(text("#mode"), "the scenario does not fit");
});
