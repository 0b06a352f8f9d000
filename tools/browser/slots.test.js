import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { eventually, example, open } from "./harness.js";

test("the agent in a slot is explained with its owner, and can be looked into", async (t) => {
  const { page, button, state, step, text } = await open(t, example("skills"), "hero.bt");
  for (const tick of [1, 2, 3]) await step(tick);
  await eventually(text("#why"), /skill\(ref mana\) is running[^]*channel\(1s\) is running/);
  await eventually(text("#logs li"), /^2\s+the cast fails$/);

  await button("fireball.bt: main »").click();
  await eventually(state("channel(1s)"), "running");
  await eventually(text("#source"), /const COST/);
  assert.equal(await page.getByLabel("mana", { exact: true }).inputValue(), "100");
  await step(4);
  await eventually(state("channel(1s)"), "halted");

  await page.locator("#trail").getByRole("button", { name: "hero.bt" }).click();
  await eventually(text("#why"), /stunned = true[^]*channel\(1s\) was halted/);
  await page.locator("#logs li").last().click();
  await eventually(text("#now"), /^tick 2 /);
});

test("an agent that is attached by hand runs, and is saved in the scenario", async (t) => {
  const files = example("skills");
  delete files["hero.toml"];
  const { page, button, enter, folder, read, step, text } = await open(t, files, "hero.bt");
  await step(1);
  await page.getByLabel("Attach to skill").selectOption("leaves.bt");
  await eventually(text("#slots"), /no tree/);
  await page.getByLabel("Attach to skill").selectOption("fireball.bt");
  await eventually(text("#slots"), /fireball.bt from the next tick/);
  await button("cast_pressed").click();
  await step(2);
  await eventually(text("#logs"), /fireball, with 70 mana left/);

  await page.getByLabel("Attach to skill").selectOption("Detach");
  await eventually(text("#slots"), /empty from the next tick/);
  await step(3);
  await button("empty").waitFor();
  await enter("Scenario name", "cast");
  await eventually(text("#toast"), "Saved cast.toml");
  assert.match(
    read("cast.toml"),
    /attach = \{ skill = \{ source = "fireball.bt"[^]*detach = \["skill"\]/,
  );
  execFileSync("bt", ["test", "cast.toml"], { cwd: folder });
});
