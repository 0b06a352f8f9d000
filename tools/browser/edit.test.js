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
  await page.getByLabel("Type", { exact: true }).selectOption("duration");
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
  await eventually(text("#inspector .refusal"), /Unknown name nonsense/);
  await page.keyboard.press("Backspace");
  assert.equal(await page.getByLabel("spread", { exact: true }).inputValue(), "nonsens");
  await page.keyboard.press("Escape");
  await page.locator("#fit").click();
  await box("on(hit)").click();
  await page.keyboard.press("Delete");
  await eventually(
    () => [HIT, FLEE, "nonsens"].map((part) => source().includes(part)),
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
  const theirs = GUARD.replace("on(hit)", "on(hit, within: 1s)");
  // The other editor saves after the drop, just before the page's edit arrives.
  await page.route("**/api", (route) => {
    if (route.request().postDataJSON().verb === "edit") write("guard.bt", theirs);
    return route.continue();
  });
  await drag(box("patrol()"), box("on(hit)"), 0.1);
  await eventually(text("#toast"), /changed on disk/);
  await eventually(text("#source"), /within/);
  assert.equal(read("guard.bt"), theirs);
});

test("a dropped node replaces a placeholder, and one that can never run gets a word", async (t) => {
  const source = "action a()\r\n\ntree main {\r\n  selector { success() }\n}\r\n";
  const { page, box, button, drag, read, text } = await open(t, { "p.bt": source }, "p.bt");
  await page.getByRole("tab", { name: "Add" }).click();
  await drag(button("running"), box("success()"), 0.9);
  await box("running()").waitFor();
  assert.equal(read("p.bt"), source.replace("success", "running"));
  await drag(button("a"), box("running()"), 0.9);
  await eventually(text("#toast"), "Saved, but a() can never run there, as running() never fails");
});

for (const by of ["buttons", "keys"]) {
  test(`nodes are copied, unwrapped, extracted and renamed with ${by}`, async (t) => {
    const head = "var on: bool action a() action b() ";
    const files = { "p.bt": `${head}tree main { if(on) { a() } repeat(2) { b() } }` };
    const { page, box, button, read } = await open(t, files, "p.bt");
    await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
    async function command(label, name, key, expected, typed) {
      await page.locator("#fit").click();
      await box(label).last().click();
      await (by === "keys" ? page.keyboard.press(key) : button(name).click());
      if (typed) {
        await page.getByLabel(typed[0], { exact: true }).fill(typed[1]);
        await page.keyboard.press("Enter");
      }
      const shown = async () => (await page.locator("#source").innerText()).replace(/\s+/g, " ");
      await eventually(async () => (await shown()).includes(expected), true);
      assert.ok(read("p.bt").replace(/\s+/g, " ").includes(expected));
    }
    await command("if(on)", "Add else", "e", "if(on) { a() } else { success() }");
    await command("repeat(2)", "Cut", "Control+x", "else { success() } }");
    await command("success()", "Paste", "Control+v", "else { repeat(2) { b() } } }");
    await command("repeat(2)", "Unwrap", "u", "else { b() } }");
    await command("b()", "Duplicate", "Control+d", "else { b() b() } }");
    await command("if(on)", "Add else if", "i", "{ a() } else if(on) { success() } else {");
    await command("a()", "Extract", "t", "tree act { a() }", ["Name of the tree", "act"]);
    await command("a()", "Rename", "F2", "action aim()", ["New name", "aim"]);
    await command("act()", "Copy", "Control+c", "if(on) { act() }");
    await eventually(() => page.evaluate("navigator.clipboard.readText()"), "act()");
    if (by === "keys") await page.evaluate("navigator.clipboard.writeText('wait(3s)')");
    const pasted = by === "keys" ? "wait(3s)" : "act()";
    await command("success()", "Paste", "Control+v", `else if(on) { ${pasted} }`);
  });
}
