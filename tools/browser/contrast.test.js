// Every text on the page has the contrast that WCAG asks for, in the light scheme and the dark.

import assert from "node:assert/strict";
import { test } from "node:test";
import { GUARD, SCENARIO, eventually, open } from "./harness.js";

const LEAST = 4.5;

/**
 * Runs in the page, and gives each text that is laid out with its contrast. That includes values,
 * placeholders and generated text. As in WCAG, a disabled button is left out.
 */
function measure(body) {
  const document = body.ownerDocument;
  const styleOf = (element, pseudo) => document.defaultView.getComputedStyle(element, pseudo);
  const canvas = document.createElement("canvas").getContext("2d", { willReadFrequently: true });
  const parse = (color) => {
    canvas.clearRect(0, 0, 1, 1);
    canvas.fillStyle = color;
    canvas.fillRect(0, 0, 1, 1);
    return [...canvas.getImageData(0, 0, 1, 1).data].map((channel) => channel / 255);
  };
  // Colours are premultiplied, and put over each background and opacity from the inside out.
  const premultiplied = ([r, g, b, a]) => [r * a, g * a, b * a, a];
  const flatten = (color, styles) =>
    styles.reduce(
      (top, { backgroundColor, opacity }) => {
        const under = premultiplied(parse(backgroundColor));
        return top.map((channel, at) => (channel + under[at] * (1 - top[3])) * opacity);
      },
      premultiplied(parse(color)),
    );
  const linear = (it) => (it <= 0.04045 ? it / 12.92 : ((it + 0.055) / 1.055) ** 2.4);
  const luminance = ([r, g, b]) => 0.2126 * linear(r) + 0.7152 * linear(g) + 0.0722 * linear(b);

  const found = [];
  for (const element of body.querySelectorAll("*")) {
    if (!element.checkVisibility({ visibilityProperty: true })) continue;
    if (element.closest("button:disabled, option")) continue;
    const styles = [];
    for (let above = element; above; above = above.parentElement) styles.push(styleOf(above));
    const add = (text, ...pseudo) => {
      if (!text?.trim()) return;
      const layers = [...pseudo.map((name) => styleOf(element, name)), ...styles];
      const [ink, paper] = [layers[0].color, "transparent"].map(
        (color) => luminance(flatten(color, layers)) + 0.05,
      );
      const where = [element.closest("[id]")?.id, element.className, ...pseudo].join(" ");
      found.push({ text, where, contrast: Math.max(ink / paper, paper / ink) });
    };
    for (const node of element.childNodes) if (node.nodeType === node.TEXT_NODE) add(node.data);
    if (element.matches("select, textarea, input:not([type=range], [type=checkbox])")) {
      add(element.value);
      add(element.placeholder, "::placeholder");
    }
    for (const pseudo of ["::before", "::after"])
      add(styleOf(element, pseudo).content.match(/^"(.*)"$/)?.[1], pseudo);
  }
  return found;
}

const tooFaint = async (page) =>
  (await page.locator("body").evaluate(measure)).filter(({ contrast }) => contrast < LEAST);

async function check(page, screen) {
  for (const colorScheme of ["light", "dark"]) {
    await page.emulateMedia({ colorScheme });
    assert.deepEqual(await tooFaint(page), [], `${screen}, ${colorScheme}`);
  }
}

test("all text has a contrast of 4.5", async (t) => {
  const source = `shared var alarm: bool\nvar unused: string = "idle"\nslot skill()\n${GUARD}`
    .replace("{ health -= 50 }", '{ health -= 50 log("ouch") }')
    .replace("        patrol()", "        skill()\n        timeout(9s) { patrol() }");
  const { page, box, step, text, write } = await open(
    t,
    { "g.bt": source, "g.toml": SCENARIO },
    "g.bt",
  );
  for (let tick = 1; tick <= 4; tick++) await step(tick);
  await page.locator("#search").fill("patrol");
  await box("shoot(enemy)").click();
  await page.locator("#variables").getByLabel("health", { exact: true }).fill("lots");
  await page.keyboard.press("Enter");
  await page.getByText("is not a value of type").first().waitFor();
  for (const tab of await page.locator("#left > nav [role=tab]:visible").all()) {
    await tab.click();
    await check(page, await tab.innerText());
  }

  // A box of any sort may be as hot as can be.
  await page
    .locator(".box")
    .evaluateAll((all) => all.forEach((it) => it.style.setProperty("--heat", 1)));
  await check(page, "heat");

  write("g.bt", `${source}tree {`);
  await eventually(text("#errors"), /has errors/);
  await check(page, "errors");

  await page.locator("#title").evaluate((it) => (it.style.opacity = 0.3));
  assert.deepEqual(
    (await tooFaint(page)).map((it) => it.text),
    ["g.bt"],
    "the measure itself finds faint text",
  );
});
