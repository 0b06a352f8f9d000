import assert from "node:assert/strict";
import { test } from "node:test";
import { GUARD, SCENARIO, eventually, open } from "./harness.js";

const FILES = { "guard.bt": GUARD, "guard.toml": SCENARIO };
const FLEE =
  "        // Staying alive comes first.\n        when(health < 20) { flee() } // no heroics\n";
const HIT = "        on(hit) { health -= 50 }\n";

test("a drag moves a node with its comments, the agent goes on, and undo takes it back", async (t) => {
  const { box, button, drag, read, state, step } = await open(t, FILES, "guard.bt");
  await step(1);
  await drag(box("when(health < 20)"), box("patrol()"), 0.1);
  const moved = GUARD.replace(FLEE, "").replace("        patrol()\n", `${FLEE}        patrol()\n`);
  await eventually(() => read("guard.bt"), moved);
  await eventually(state("patrol()"), "running");

  await drag(box("patrol()"), box("on(hit)"), 0.5);
  await eventually(
    () => read("guard.bt"),
    /on\(hit\) \{\n {12}health -= 50\n {12}patrol\(\)\n {8}\}/,
  );
  await box("patrol()").hover();
  await button("Undo").evaluate((undo) => (undo.click(), undo.click()));
  await eventually(() => read("guard.bt"), GUARD);
  await button("Redo").click();
  await eventually(() => read("guard.bt"), moved);
});

test("nodes are added, wrapped, changed and deleted, and variables added", async (t) => {
  const { page, box, button, drag, enter, read, text } = await open(t, FILES, "guard.bt");
  const source = () => read("guard.bt");
  await page.getByRole("tab", { name: "Add" }).click();
  await page.getByLabel("Type").selectOption("duration");
  await enter("New variable", "pause");
  await eventually(source, /var enemy: handle\?\nvar pause: duration\n/);

  await drag(button("wait"), box("patrol()"), 0.9);
  await eventually(source, /patrol\(\)\n {8}wait\(1s\)\n/);
  await page.getByLabel("Choose duration").selectOption("pause");
  await eventually(source, /wait\(pause\)/);
  await page.getByLabel("Wrap in").selectOption("repeat");
  await eventually(text('.box[aria-selected="true"] .label'), "repeat");
  await enter("count", "3");
  await eventually(source, /repeat\(3\) \{ wait\(pause\) \}/);

  await box("shoot(enemy)").click();
  await eventually(
    () => page.getByLabel("Choose spread").locator("option").allTextContents(),
    ["health", "range"],
  );
  await enter("spread", "nonsense");
  await eventually(text("#toast"), /Unknown name nonsense/);
  await box("on(hit)").click();
  await page.keyboard.press("Delete");
  await eventually(
    () => [HIT, FLEE, "nonsense"].map((part) => source().includes(part)),
    [false, true, false],
  );
});

test("an edit elsewhere appears, and errors show over the last good graph", async (t) => {
  const { page, box, text, write } = await open(t, FILES, "guard.bt");
  await box("patrol()").waitFor();
  write("guard.bt", GUARD.replace("1s", "2s"));
  await box("cooldown(2s)").waitFor();
  write("guard.bt", GUARD.replace("1s", "3"));
  await eventually(text("#errors"), /guard\.bt:15:\d+[^]*needs a unit/);
  await box("cooldown(2s)").waitFor();
  write("guard.bt", GUARD);
  await page.locator("#errors").waitFor({ state: "hidden" });
});

test("a save never overwrites a change that the page has not seen", async (t) => {
  const { page, box, drag, read, text, write } = await open(t, FILES, "guard.bt");
  await box("patrol()").waitFor();
  const theirs = `${GUARD}// theirs\n`;
  // The other editor saves after the drop, just before the page's edit arrives.
  await page.route("**/api", (route) => {
    if (route.request().postDataJSON().verb === "edit") write("guard.bt", theirs);
    return route.continue();
  });
  await drag(box("patrol()"), box("on(hit)"), 0.1);
  await eventually(text("#toast"), /changed on disk/);
  await eventually(text("#source"), /theirs/);
  assert.equal(read("guard.bt"), theirs);
});
