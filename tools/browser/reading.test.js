// Whether the page can be read in a small window: folds, panes, tabs and search.

import assert from "node:assert/strict";
import { test } from "node:test";
import { GUARD, SCENARIO, eventually, open } from "./harness.js";

/** Opens the first file at 1280×720. */
async function openSmall(t, files) {
  const opened = await open(t, files, Object.keys(files)[0]);
  await opened.page.setViewportSize({ width: 1280, height: 720 });
  await opened.page.locator(".box").first().waitFor();
  return opened;
}

/** Whether an element is in the window with nothing over its middle. */
const isInSight = (locator) =>
  locator.evaluate((element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return element.contains(element.ownerDocument.elementFromPoint(x + width / 2, y + height / 2));
  });

test("all folds close and open, and the view follows the agent into one", async (t) => {
  const idle = Array.from({ length: 40 }, (_, n) => `when(health == ${n}.5) { flee() }`).join("\n");
  const source = GUARD.replace(/ {8}patrol\(\)/, `${idle}\nsequence { log("far") patrol() }`);
  const { page, box, button, step } = await openSmall(t, { "g.bt": source, "g.toml": SCENARIO });
  const isOpen = (label) => () => box(label).getAttribute("aria-expanded");

  await button("Fold all").click();
  await step(1);
  await eventually(() => isInSight(box("patrol()")), true);
  for (let tick = 2; tick <= 8; tick++) await step(tick);
  await eventually(() => isInSight(box("flee()")), true);
  assert.equal(await isOpen("on(hit)")(), "false");

  // A fold that the user closes over the agent stays closed, and takes the selection.
  await box("flee()").click();
  await page.keyboard.press("-");
  await step(9);
  await eventually(isOpen("when(health < 20)"), "false");
  assert.equal(await box("when(health < 20)").getAttribute("aria-selected"), "true");
  await page.keyboard.press("ArrowDown");
  await eventually(() => box("on(hit)").getAttribute("aria-selected"), "true");

  await button("Unfold all").click();
  await eventually(() => page.locator('.box[aria-expanded="false"]').count(), 0);
});

test("Why stays in sight beside a long form, and long values are shown whole", async (t) => {
  const parameters = Array.from({ length: 16 }, (_, n) => `p${n}: int = ${n}`).join(", ");
  const source = `var home: vec3
var goal: vec3 = vec3(-1234.5677, 0.12345678, -98765.43)
var motto: string = "${"to the last tick ".repeat(5)}"
action cast(at: vec3, ${parameters})
tree main { cast(vec3(-12.25, 0.5, 103.75)) }
`;
  const { page, step } = await openSmall(t, { "p.bt": source });
  await step(1);
  await page.locator(".box", { hasText: "cast" }).click();
  await page.locator("#inspector").getByLabel("p15", { exact: true }).waitFor();
  await eventually(() => isInSight(page.locator("#why li").first()), true);
  await eventually(() => isInSight(page.locator(".line.selected .call").last()), true);

  // A value that is too long even for a line of its own is repeated below its field.
  const cut = () =>
    page
      .locator("#variables input, #inspector input")
      .evaluateAll((all) =>
        all.filter((it) => it.scrollWidth > it.clientWidth).map((it) => it.value),
      );
  const long = ["vec3(-1234.5677, 0.12345678, -98765.43)", `"${"to the last tick ".repeat(5)}"`];
  await eventually(() => page.locator("#variables .whole").allTextContents(), long);
  const wholes = await page.locator(".whole").allTextContents();
  assert.deepEqual(
    (await cut()).filter((text) => !wholes.includes(text)),
    [],
  );
  assert.equal(await page.getByLabel("home", { exact: true }).inputValue(), "vec3(0, 0, 0)");

  const height = async () => (await page.locator("#why-pane").boundingBox()).height;
  const before = await height();
  await page.getByLabel("Resize the explanation").press("ArrowUp");
  assert.ok((await height()) > before);
});

test("the tabs of many files do not overlap, and each can be reached", async (t) => {
  const names = Array.from({ length: 9 }, (_, n) => `behaviour_${n}.bt`);
  const imports = names.map((name) => `import "${name}"\n`).join("");
  const { page, box, text } = await openSmall(t, {
    "p.bt": `${imports}tree main { part8() }\n`,
    ...Object.fromEntries(names.map((name, n) => [name, `tree part${n} { wait(${n + 1}s) }\n`])),
  });
  const tabs = page.locator("#files").getByRole("tab");
  assert.deepEqual(
    await tabs.evaluateAll((all) => all.map((it) => it.scrollWidth <= it.clientWidth)),
    Array(10).fill(true),
  );
  await box("wait(9s)").click();
  await eventually(() => isInSight(tabs.getByText("behaviour_8.bt")), true);
  await page.getByLabel("All files").selectOption("behaviour_2.bt");
  await eventually(text("#source"), /tree part2/);
  assert.ok(await isInSight(tabs.getByText("behaviour_2.bt")));
});

test("search overlooks case and composition in any script", async (t) => {
  const names = ["İlerle", "ışık", "공격", "Straße", "किला", "कुल"];
  const calls = names.map((name) => `${name}()`);
  const source = `${calls.map((call) => `action ${call}\n`).join("")}tree main { ${calls.join(" ")} }`;
  const { page, text } = await openSmall(t, { "p.bt": source });
  const queries = ["ilerle", "IŞIK", "공격".normalize("NFD"), "STRASSE", "किल", "कुल"];
  for (const [index, query] of queries.entries()) {
    await page.locator("#search").fill(query);
    await eventually(() => page.locator(".box.match .label").allInnerTexts(), [calls[index]]);
    assert.equal(await text("#matches")(), "1 found");
  }
});
