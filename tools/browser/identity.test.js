// Nodes keep their identity, and an edit stays with the node and the text that it began on.

import assert from "node:assert/strict";
import { test } from "node:test";
import { eventually, open } from "./harness.js";

const program = (...lines) =>
  `action a()\naction b(x: int = 1, y: int = 1)\n\ntree main {\n${lines.map((it) => `    ${it}\n`).join("")}}\n`;

const isFocused = (locator) => locator.evaluate((it) => it === it.ownerDocument.activeElement);

/** Holds back the page's edits until the function that it gives is called. */
async function holdEdits(page) {
  let resolve;
  const promise = new Promise((release) => (resolve = release));
  await page.route("**/api", async (route) => {
    if (route.request().postDataJSON().verb === "edit") await promise;
    await route.continue();
  });
  return resolve;
}

test("the selection, a fold and a breakpoint stay with one of several identical nodes", async (t) => {
  const twin = "repeat(2) { a() }";
  const { page, box, button, read, write } = await open(
    t,
    { "p.bt": program(twin, twin, twin) },
    "p.bt",
  );
  /** From the top down, with `s` for selected, `f` for folded and `b` for a breakpoint. */
  const marks = () =>
    box("repeat(2)").evaluateAll((boxes) =>
      boxes
        .sort((a, b) => a.offsetTop - b.offsetTop)
        .map(
          (it) =>
            (it.ariaSelected === "true" ? "s" : "") +
            (it.ariaExpanded === "false" ? "f" : "") +
            (it.matches(".breaks") ? "b" : ""),
        )
        .join(),
    );
  await box("repeat(2)").nth(1).click();
  for (const key of ["b", "."]) await page.keyboard.press(key);
  await eventually(marks, ",sfb,");
  await page.keyboard.press("Alt+ArrowDown");
  await eventually(marks, ",,sfb");

  await box("repeat(2)").first().click();
  await page.keyboard.press("Delete");
  await eventually(marks, ",fb");
  await button("Undo").click();
  await eventually(marks, ",,fb");
  await box("repeat(2)").first().click();
  await page.keyboard.press("Control+d");
  await eventually(marks, ",s,,fb");

  write("p.bt", read("p.bt").replace("main {\n", "main {\n    repeat(3) { b() }\n"));
  await box("repeat(3)").waitFor();
  await eventually(marks, ",s,,fb");
});

test("an outside save while typing neither moves the edit nor is overwritten", async (t) => {
  const { page, box, read, text, write } = await open(
    t,
    { "p.bt": program("wait(1s)", "a()") },
    "p.bt",
  );
  const input = page.getByLabel("duration", { exact: true });
  async function typeAcross(typed, lines, label) {
    await input.fill(typed);
    write("p.bt", program(...lines));
    await box(label).waitFor();
    assert.ok(await isFocused(input));
    await page.keyboard.type("s");
    await page.keyboard.press("Enter");
  }
  await box("wait(1s)").click();
  await typeAcross("5", ["wait(9s)", "wait(1s)", "a()"], "wait(9s)");
  await box("wait(5s)").waitFor();
  assert.equal(read("p.bt"), program("wait(9s)", "wait(5s)", "a()"));

  await typeAcross("6", ["wait(9s)", "wait(7s)", "a()"], "wait(7s)");
  await eventually(text("#inspector .refusal"), /wait\(7s\) has changed on disk/);
  assert.deepEqual(
    [await input.inputValue(), read("p.bt")],
    ["6s", program("wait(9s)", "wait(7s)", "a()")],
  );
  await page.keyboard.press("Enter");
  await box("wait(6s)").waitFor();

  await typeAcross("8", ["wait(9s)", "b()"], "b()");
  await eventually(text("#inspector .refusal"), /no longer in the program/);
  assert.deepEqual([await input.inputValue(), read("p.bt")], ["8s", program("wait(9s)", "b()")]);
  await page.keyboard.press("Escape");
  await eventually(text("#inspector"), "");
});

test("an outside save while dragging does not change which node is moved", async (t) => {
  const { page, box, read, write } = await open(t, { "p.bt": program("a()", "b()") }, "p.bt");
  await box("a()").hover();
  await page.mouse.down();
  write("p.bt", program("wait(1s)", "a()", "b()"));
  await box("wait(1s)").waitFor();
  const { x, y, width, height } = await box("b()").boundingBox();
  await page.mouse.move(x + width / 2, y + height * 0.9, { steps: 3 });
  await page.mouse.up();
  await eventually(() => read("p.bt"), program("wait(1s)", "b()", "a()"));
});

test("edits that are made before the first is answered all apply, and keep the focus", async (t) => {
  const { page, box, button, enter, read } = await open(
    t,
    { "p.bt": program("b()", "selector { success() }") },
    "p.bt",
  );
  await box("b()").click();
  let release = await holdEdits(page);
  await enter("x", "2");
  await enter("y", "3");
  await enter("y", "4");
  release();
  await box("b(2, y: 4)").waitFor();
  assert.ok(await isFocused(page.getByLabel("y", { exact: true })));

  await page.getByRole("tab", { name: "Add" }).click();
  await box("success()").click();
  release = await holdEdits(page);
  for (const name of ["a", "b", "running"]) await button(name).click();
  release();
  await eventually(
    () => read("p.bt").replace(/\s+/g, " "),
    /selector \{ a\(\) b\(\) running\(\) \}/,
  );
  assert.equal(await page.locator("#toast:visible, #inspector .refusal").count(), 0);
});
