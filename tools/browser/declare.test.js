// Declarations, pickers and the choice of a tree.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { GUARD, eventually, open } from "./harness.js";

const BUILT = `enum Mood { calm, angry }
var mood: Mood
var health: float = 100
var enemy: handle?
condition find(range: float, ref found: handle?)
query threat(of: handle) -> float
action flee()
action attack(who: handle, power: int = 1)
action walk()

tree main {
    service(1s, find(health, ref enemy)) {
        selector {
            when(health < 20) { flee() }
            when(enemy != none) {
                mood = Mood.angry
                attack(enemy, power: 3)
            }
            patrol()
        }
    }
}

tree patrol {
    repeat { walk() }
}
`;

test("a whole program is built in the page, and runs", async (t) => {
  const empty = { "p.bt": "tree main {\n    success()\n}\n" };
  const { page, box, button, enter, folder, read, state, step, text } = await open(
    t,
    empty,
    "p.bt",
  );
  const labelled = (label) => page.getByLabel(label, { exact: true });
  const selected = text('.box[aria-selected="true"] .label');
  async function declare(kind, name, fields = {}, parameters = []) {
    await labelled("Kind").selectOption(kind);
    for (const [label, value] of Object.entries(fields))
      await (label === "Type" ? labelled(label).selectOption(value) : labelled(label).fill(value));
    for (const [index, [name, type, more]] of parameters.entries()) {
      const label = `Parameter ${index + 1}`;
      await button("Add parameter").click();
      await page.keyboard.type(name);
      await labelled(`${label} type`).selectOption(type);
      if (more === "ref") await labelled(`${label} is a ref`).check();
      else if (more) await labelled(`${label} default`).fill(more);
    }
    await enter(`New ${kind}`, name);
    await eventually(() => labelled(`New ${kind}`).inputValue(), "");
  }
  /** Does something, and waits for the box that is then selected. */
  const then = async (done, label) => (await done, eventually(selected, label));
  const add = (name, label) =>
    then(page.locator("#palette").getByText(name, { exact: true }).click(), label);
  const choose = (name, choice, label) =>
    then(labelled(`Choose ${name}`).selectOption(choice), label);
  const wrap = (name, label) => then(labelled("Wrap in").selectOption(name), label);
  const pick = async (label) => (await page.locator("#fit").click(), box(label).click());

  await page.getByRole("tab", { name: "Add" }).click();
  await declare("enum", "Mood", { Values: "calm, angry" });
  await declare("variable", "mood", { Type: "Mood" });
  await declare("variable", "health", { Type: "float", "Starting value": "100" });
  await declare("variable", "enemy", { Type: "handle?" });
  await declare("condition", "find", {}, [
    ["range", "float"],
    ["found", "handle?", "ref"],
  ]);
  await declare("query", "threat", { Type: "float" }, [["of", "handle"]]);
  await declare("action", "flee");
  await declare("action", "attack", {}, [
    ["who", "handle"],
    ["power", "int", "1"],
  ]);
  await declare("action", "walk");
  await declare("tree", "patrol");

  await labelled("Shown tree").selectOption("patrol");
  await pick("patrol");
  await add("walk", "walk()");
  await wrap("repeat", "repeat");
  await labelled("Shown tree").selectOption("main");

  await pick("main");
  await add("selector", "selector");
  await add("flee", "flee()");
  await wrap("when", "when(true)");
  await then(enter("condition", "health < 20"), "when(health < 20)");
  await pick("selector");
  await add("when", "when(true)");
  await then(enter("condition", "enemy != none"), "when(enemy != none)");
  await add("assignment", "mood = mood");
  await choose("value", "Mood.angry", "mood = Mood.angry");
  await add("attack", "attack(enemy)");
  await then(enter("power", "3"), "attack(enemy, power: 3)");
  await pick("selector");
  await add("patrol", "patrol()");
  await pick("selector");
  await wrap("service", "service(1s, flee())");
  await choose("step", "find(1, ref enemy)", "service(1s, find(1, ref enemy))");
  await choose("find.range", "threat(enemy)", "service(1s, find(threat(enemy), ref enemy))");
  await choose("find.range", "health", "service(1s, find(health, ref enemy))");
  assert.equal(read("p.bt"), BUILT);

  await page.locator("#fit").click();
  await page.getByRole("tab", { name: "Run" }).click();
  await step(1);
  await eventually(state("walk()"), "succeeded");
  await page.locator("#variables").getByLabel("health", { exact: true }).fill("10");
  await page.keyboard.press("Enter");
  await step(2);
  await eventually(state("flee()"), "succeeded");
  const trace = execFileSync("bt", ["run", "p.bt", "--ticks", "1"], {
    cwd: folder,
    encoding: "utf8",
  });
  assert.match(trace, /walk/);
});

test("a declaration is changed, renamed and deleted, and a refused one is kept", async (t) => {
  const { page, box, button, enter, read, text } = await open(t, { "g.bt": GUARD }, "g.bt");
  const source = () => read("g.bt");
  await page.getByRole("tab", { name: "Add" }).click();
  await enter("New variable", "health");
  await eventually(text("#declare .refusal"), /health is declared twice/);
  assert.equal(await page.getByLabel("New variable").inputValue(), "health");
  await page.keyboard.press("Escape");
  assert.equal(await page.getByLabel("New variable").inputValue(), "");

  await page.getByRole("tab", { name: "Declared" }).click();
  await button("health: float = 100").click();
  await enter("name", "life");
  await enter("starting value", "50");
  await box("when(life < 20)").waitFor();
  await eventually(source, GUARD.replaceAll("health", "life").replace("100", "50"));
  await button("Delete").click();
  await eventually(text("#toast"), /life is still used, at g.bt:12/);

  await button("range: int").click();
  await button("Delete").click();
  await eventually(() => source().includes("range"), false);
  await eventually(text("#inspector"), "");
});

test("an edit that would break another program names it, and waits for the user", async (t) => {
  const files = {
    "p.bt": 'import "lib.bt"\ntree main { shoot() }\n',
    "lib.bt": "action shoot()\naction duck()\n",
    "sniper.bt": 'import "lib.bt"\ntree main { duck() }\n',
  };
  const { page, button, enter, read, text } = await open(t, files, "p.bt");
  await page.getByRole("tab", { name: "Declared" }).click();
  await button("duck()").click();
  await enter("parameters", "low: bool");
  await eventually(text("#confirm"), /sniper.bt would no longer compile/);
  await button("Cancel").click();
  await eventually(text("#inspector .refusal"), /not saved/);
  assert.equal(read("lib.bt"), files["lib.bt"]);

  await page.keyboard.press("Enter");
  await button("Save anyway").click();
  await eventually(() => read("lib.bt"), "action shoot()\naction duck(low: bool)\n");
});
