// Fields, and whom a key is for.

import assert from "node:assert/strict";
import { test } from "node:test";
import { GUARD, SCENARIO, eventually, open } from "./harness.js";

/** Adds a field named "probe" to the Run panel. It refuses "bad", and lists what it commits. */
async function addProbe(page) {
  await page.locator(".box").first().waitFor();
  const probe = await page.evaluateHandle(async () => {
    const [{ field, show }, { make, part }] = await Promise.all([
      import("./field.js"),
      import("./dom.js"),
    ]);
    const commits = [];
    const element = field("probe", null, async (text) => {
      commits.push(text);
      if (text === "bad") return "`bad` is not a number";
    });
    const row = make("div", { className: "row" }, make("span", {}, "name"), element);
    part("run").prepend(row, make("button", {}, "next"));
    show(element, "1");
    return { commits, show: (value) => show(element, value) };
  });
  return {
    input: page.getByLabel("probe"),
    commits: () => probe.evaluate(({ commits }) => commits.splice(0)),
    show: (value) => probe.evaluate(({ show }, value) => show(value), value),
  };
}

const isFocused = (locator) => locator.evaluate((it) => it === it.ownerDocument.activeElement);

test("a field commits only what the user meant, and keeps what is refused", async (t) => {
  const { page, text } = await open(t, { "guard.bt": GUARD }, "guard.bt");
  const { input, commits, show } = await addProbe(page);
  const elsewhere = () => page.locator("#title").click();

  await input.focus();
  await show("2");
  assert.equal(await input.inputValue(), "2");
  await input.press("Enter");
  await input.press("Tab");
  assert.deepEqual(await commits(), []);

  await input.fill("3");
  await show("4");
  await input.press("Enter");
  assert.ok(await isFocused(input));
  await input.fill("5");
  await input.press("Tab");
  await input.fill("6");
  await elsewhere();
  assert.deepEqual(await commits(), ["3", "5", "6"]);

  await input.fill("7");
  await show("8");
  await input.press("Escape");
  assert.equal(await input.inputValue(), "8");

  await input.fill("bad");
  await input.press("Enter");
  await eventually(text(".refusal:visible"), "bad is not a number");
  await show("9");
  await elsewhere();
  assert.equal(await input.inputValue(), "bad");
  assert.equal(await input.getAttribute("aria-invalid"), "true");
  assert.deepEqual(await commits(), ["bad"]);
  await input.press("Escape");
  assert.equal(await page.locator(".refusal:visible").count(), 0);

  for (const value of ["vec3(0, 0, 0)", "vec3(-12.25, 0.5, 103.75)"]) {
    await show(value);
    assert.ok(await input.evaluate((it) => it.scrollWidth <= it.clientWidth), value);
  }

  for (const takeFocus of [
    (it) => it.blur(),
    (it) => ((it.disabled = true), it.blur(), (it.disabled = false)),
    (it) => it.remove(),
  ]) {
    await input.fill("half");
    await input.evaluate(takeFocus);
    await elsewhere();
  }
  assert.deepEqual(await commits(), []);
});

test("a composition keeps its keys and its text", async (t) => {
  const { page } = await open(t, { "guard.bt": GUARD }, "guard.bt");
  const { input, commits, show } = await addProbe(page);
  const tools = await page.context().newCDPSession(page);
  const compose = (text) =>
    tools.send("Input.imeSetComposition", { text, selectionStart: 1, selectionEnd: 1 });

  await input.selectText();
  await compose("하");
  await show("2");
  for (const key of ["Enter", "Escape"])
    await tools.send("Input.dispatchKeyEvent", { type: "rawKeyDown", key });
  await compose("한");
  assert.equal(await input.inputValue(), "한");
  assert.ok(await isFocused(input));
  assert.deepEqual(await commits(), []);

  await tools.send("Input.insertText", { text: "한" });
  await page.keyboard.press("Enter");
  assert.deepEqual(await commits(), ["한"]);

  await compose("글");
  await page.locator("#title").click();
  await eventually(commits, ["한글"]);
});

test("a key that was meant for a field never reaches the tree", async (t) => {
  const { page, box, read } = await open(t, { "guard.bt": GUARD }, "guard.bt");
  const { input } = await addProbe(page);
  const edits = [];
  page.on("request", (request) => request.postDataJSON()?.verb === "edit" && edits.push(request));

  for (const leave of [
    () => input.press("Tab"),
    () => input.press("Enter"),
    () => input.press("Escape"),
    () => input.evaluate((it) => it.remove()),
  ]) {
    await box("patrol()").click();
    await input.fill("bad");
    await leave();
    await page.keyboard.press("Backspace");
    await page.keyboard.press("Delete");
  }
  await page.keyboard.type("b ");
  assert.equal(await page.locator(".box.breaks").count(), 0);
  assert.equal(await page.locator("#play").getAttribute("aria-label"), "Play");

  await box("flee()").click();
  await page.keyboard.press("Backspace");
  await eventually(() => read("guard.bt").includes("{ flee() }"), false);
  assert.equal(edits.length, 1);
});

test("Space plays and pauses after a click on the timeline or a button", async (t) => {
  const files = { "guard.bt": GUARD, "guard.toml": SCENARIO };
  const { page, step } = await open(t, files, "guard.bt");
  await step(1);
  for (const clicked of ["#scrub", "#back", "#play", "#add-tab"]) {
    await page.locator(clicked).click();
    if (clicked === "#play") await page.locator(clicked).click();
    for (const label of ["Pause", "Play"]) {
      await page.keyboard.press("Space");
      await eventually(() => page.locator("#play").getAttribute("aria-label"), label);
    }
  }
});
