import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { play, serve } from "./games.js";
import { eventually, open } from "./harness.js";

const FIRST_RECORDING = new URL("../../bindings/debug/tests/fixtures/v1.btr", import.meta.url);

async function attach(t, { address }) {
  const ui = await open(t, {}, "--attach", address);
  const { page, text } = ui;
  return {
    ...ui,
    hp: () => page.getByLabel("hp", { exact: true }).inputValue(),
    listed: () => page.locator("#agent-list li").allInnerTexts(),
    /** Waits for the word at the top, and for the sentence over the graph. */
    async says(label, sentence) {
      await eventually(text("#mode"), label);
      if (sentence) await eventually(text("#notice"), sentence);
    },
    async choose(query, label = query) {
      await page.locator("#agent").click();
      await ui.enter("Find an agent", query);
      await eventually(text("#agent"), label);
    },
  };
}

for (const language of ["C", "C#"]) {
  test(`in a ${language} game, nothing meant for a despawned agent reaches the next`, async (t) => {
    const game = await play(t, ["spawn 1", "spawn 2", "record 2"], { language });
    const { page, button, choose, enter, hp, says, state, text } = await attach(t, game);
    await choose("guard 2");
    await says("live");
    await eventually(state("wait(1min)"), "running");
    await eventually(text("#source"), /when\(hp < 5\)/);
    await button("hit").click();
    await eventually(hp, "8");
    await enter("hp", "3");
    await eventually(state("flee()"), "running");
    const facts = [await game.tell("hp 1"), await game.tell("hp 2"), await game.tell("flights")];
    assert.deepEqual(facts, [9, 3, 1]);

    await game.tell("despawn 2");
    await says("despawned", /“guard 2” was despawned/);
    assert.equal(await button("Follow the new agent").isVisible(), false);
    assert.match(String(await game.recording(2)), /"variables":\["3"\]/);
    await game.tell("spawn 2");
    await button("Follow the new agent").waitFor();
    await enter("hp", "1");
    await eventually(text("body"), /The agent is gone, so nothing was changed/);
    await page.keyboard.press("Escape");
    await says("despawned");
    await eventually(hp, "3");

    await button("Follow the new agent").click();
    await says("live");
    await eventually(hp, "9");
    assert.equal(await game.tell("hp 2"), 9);
    const recording = await game.recording(2);
    const { frames } = JSON.parse(recording);
    assert.deepEqual(new Set(frames.map((frame) => frame.variables[0])), new Set(["9"]));
    const replay = await open(t, { "bug.btr": recording }, "bug.btr");
    await eventually(replay.state("wait(1min)"), "running");

    // An agent that stands alone.
    await choose("IŞIK", "Işık captain 0");
    await says("live");
    await game.tell("promote 0");
    await says("despawned", /“Işık captain 0” was despawned/);
  });
}

test("a value that waits for a paused agent is dropped with it", async (t) => {
  const game = await play(t, ["spawn 1"]);
  const { choose, enter, hp, says, text } = await attach(t, game);
  await choose("guard 1");
  await says("live");
  await game.tell("pause 1");
  await says("not ticking", /not ticking “guard 1”/);
  await enter("hp", "2");
  await eventually(text(".variable"), /from the next tick/);
  await game.tell("despawn 1", "spawn 1");
  await says("despawned");
  await eventually(text("#toast"), /The agent is gone, so nothing was changed/);
  await eventually(hp, "9");
  assert.equal(await game.tell("hp 1"), 9);
});

test("choosing an agent that is not ticking shows nothing of the one before", async (t) => {
  const game = await play(t, ["spawn 1", "spawn 2", "pause 2"]);
  const { page, choose, enter, hp, says, state } = await attach(t, game);
  await choose("guard 1");
  await says("live");
  await enter("hp", "3");
  await eventually(state("flee()"), "running");

  await choose("guard 2");
  assert.equal(await page.locator(".box, .variable").count(), 0);
  await says("not ticking", /has not ticked “guard 2” since you chose it/);
  assert.equal(await page.locator(".box, .variable").count(), 0);
  await game.tell("resume 2");
  await says("live");
  await eventually(hp, "9");
});

test("it waits for a game, and keeps the agent and the breakpoints over a restart", async (t) => {
  const { address, close } = await serve(t, () => {});
  await close();
  const { page, box, choose, enter, says, text } = await attach(t, { address });
  await says("waiting for a game", /No game answers at 127/);
  const first = await play(t, ["spawn 1", "spawn 2"], { address });
  await says("live");
  await choose("guard 2");
  await box("flee()").getByTitle("Breakpoint").click();

  await first.stop();
  await says("the game has gone", /follows “guard 2” again/);
  assert.equal(await box("flee()").count(), 1);
  const second = await play(t, ["spawn 1"], { address });
  await says("waiting for the agent", /has not ticked “guard 2”/);
  await second.tell("spawn 2");
  await says("live");
  assert.equal(await page.locator("#notice").isVisible(), false);
  await enter("hp", "3");
  await eventually(text("#toast"), "Paused: flee() was entered");
  assert.equal(await second.tell("hp 2"), 3);
});

test("it tells a game that ticks nothing from one that is stopped", async (t) => {
  const game = await play(t, ["spawn 1", "tick 0"]);
  game.child.kill("SIGSTOP");
  const { says } = await attach(t, game);
  await says("no answer", /does not answer/);
  game.child.kill("SIGCONT");
  await says("waiting for the game to tick", /has not ticked an agent/);
  await game.tell("tick 1");
  await says("live");
  await game.tell("tick 0");
  await says("not ticking", /Its last ticks are shown/);
});

test("it says what is not a game, and what is a game of a later version", async (t) => {
  let reply = "HTTP/1.1 400 Bad Request\r\n\r\n";
  const server = await serve(t, (socket) => socket.once("data", () => socket.end(reply)));
  const { says } = await attach(t, server);
  await says("not a game", /Check the port/);
  reply = '{"refusal":"the game speaks version 9 of the protocol, not 2"}\n';
  await says("another version", /speaks version 9/);
});

test("a viewer says that another took over, and can take the game back", async (t) => {
  const game = await play(t, ["spawn 1"]);
  const first = await attach(t, game);
  await first.choose("guard 1");
  await first.says("live");
  const second = await attach(t, game);
  await first.says("another viewer took over", /Another bt ui has this game/);
  await second.says("live");
  await first.enter("hp", "1");
  await eventually(first.text("body"), /No game is attached/);
  await first.page.keyboard.press("Escape");

  await first.button("Take it back").click();
  await second.says("another viewer took over");
  await first.says("live");
  assert.equal(await game.tell("hp 1"), 9);
});

test("100,000 agents are sorted and searched, and no answer holds them all", async (t) => {
  const game = await play(t, ["spawn 1", "settle 100000"]);
  const { page, listed, says, text } = await attach(t, game);
  const sizes = [];
  page.on("response", async (it) => sizes.push((await it.body().catch(() => "")).length));
  await says("live");
  await page.locator("#agent").click();
  await eventually(text("#picker output"), "100,002 agents; the first 50 are listed");
  const villagers = (count) => [...Array(count).keys()].map((key) => `Villager ${key}`);
  assert.deepEqual(await listed(), ["guard 1", "Işık captain 0", ...villagers(48)]);
  await page.locator("#agent-list li").last().scrollIntoViewIfNeeded();
  await eventually(listed, ["guard 1", "Işık captain 0", ...villagers(98)]);

  await page.getByLabel("Find an agent").fill("9999 vill");
  await eventually(text("#picker output"), "19 of 100,002 agents");
  await game.tell("despawn 1");
  await eventually(text("#picker output"), "19 of 100,001 agents");
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await eventually(text("#agent"), "Villager 19999");
  await says("live");
  assert.ok(sizes.length > 0 && Math.max(...sizes) < 200_000, `${Math.max(...sizes)} bytes`);
});

test("a game of the first release attaches, and is sent only orders that it knows", async (t) => {
  const { subject, frames } = JSON.parse(readFileSync(FIRST_RECORDING));
  const orders = [];
  let say;
  const game = await serve(t, (socket) => {
    say = (tidings) => socket.write(`${JSON.stringify(tidings)}\n`);
    const lines = createInterface(socket).on("error", () => socket.destroy());
    lines.on("line", (line) => {
      const { hello, follow } = JSON.parse(line);
      if (hello > 1) {
        socket.end(`{"refusal":"the game speaks version 1 of the protocol, not ${hello}"}\n`);
        return;
      }
      orders.push(line);
      if (hello) say({ agent: ["guard", 7] });
      if (!follow) return;
      say({ following: [follow, subject] });
      let tick = 10;
      ticker = setInterval(() => say({ frame: { ...frames[0], tick: tick++ } }), 20);
    });
  });
  let ticker;
  t.after(() => clearInterval(ticker));
  const { button, enter, hp, says } = await attach(t, game);
  await says("live");
  await enter("hp", "3");
  await button("hit").click();
  await eventually(
    () => orders,
    ['{"hello":1}', '{"follow":["guard",7]}', '{"set":["hp",{"int":3}]}', '{"raise":"hit"}'],
  );

  // Such a game goes on with the next agent that has the key, whose clock is behind.
  clearInterval(ticker);
  say({ frame: { ...frames[0], tick: 1e6, clock: 0, variables: ["9"] } });
  await says("replaced", /Another agent now has the name and key “guard 7”/);
  await eventually(hp, "7");
});

test("paused while a game runs past the timeline's limit, the page keeps its tick", async (t) => {
  const { subject, frames } = JSON.parse(readFileSync(FIRST_RECORDING));
  let [say, last] = [undefined, 0];
  /** In each tick, `hp` is the tick's number. */
  function tickUntil(end) {
    for (; last < end; last++) {
      const tick = last + 1;
      say({ frame: { ...frames[0], tick, clock: tick * 1e6, variables: [String(tick)] } });
    }
  }
  const game = await serve(t, (socket) => {
    say = (tidings) => socket.write(`${JSON.stringify(tidings)}\n`);
    const lines = createInterface(socket).on("error", () => socket.destroy());
    lines.on("line", (line) => {
      const { hello, follow } = JSON.parse(line);
      if (hello) say({ welcome: { has_viewer: false } });
      if (line === '"attach"') say({ agents: { name: "guard", added: [7], removed: [] } });
      if (!follow) return;
      say({ switched: 1 });
      say({ following: [follow, subject] });
      tickUntil(5);
    });
  });
  const { page, button, hp, text } = await attach(t, game);
  await eventually(hp, "5");
  await button("Pause").click();
  // The second poll from now is sure to say which tick is shown.
  for (let polls = 0; polls < 2; polls++) await page.waitForResponse(() => true);

  tickUntil(22_000);
  await eventually(async () => (await page.locator("#scrub").getAttribute("max")) > 20_000, true);
  assert.deepEqual([await hp(), (await text("#now")()).split(" ·")[0]], ["5", "tick 5"]);
  await button("Play").click();
  await eventually(hp, "22000");
  await button("Pause").click();
  await page.locator("#scrub").fill("1000");
  const tick = /^tick (\d+)/.exec(await text("#now")())[1];
  assert.ok(tick > 2000, "the ticks after the paused one's are forgotten");
  await eventually(hp, tick);
});

test("a game's whole crowd is profiled while it sleeps", async (t) => {
  const game = await play(t, ["spawn 1", "settle 500"]);
  const { page, button, enter, says, text } = await attach(t, game);
  await says("live");
  await page.getByRole("tab", { name: "Profile" }).click();
  await button("Start profiling").click();
  await eventually(text("#profile section p"), /^502 agents in .* 502 asleep/);
  await page.getByRole("tab", { name: "Run" }).click();
  await enter("hp", "3");
  await page.getByRole("tab", { name: "Profile" }).click();
  await eventually(() => page.locator("#profile tbody").first().innerText(), /^flee\(\)[^]*\s1\s/);
});

test("a paused page says so, and sends a value even if an old tick shows the same", async (t) => {
  const game = await play(t, ["spawn 1"]);
  const { button, choose, enter, hp, says, text } = await attach(t, game);
  await choose("guard 1");
  await says("live");
  await button("Pause").click();
  await says("paused; the game goes on");
  await button("hit").click();
  await eventually(() => game.tell("hp 1"), 8);
  assert.equal(await hp(), "9");
  await enter("hp", "9");
  await eventually(() => game.tell("hp 1"), 9);
  await eventually(text("#toast"), "hp was sent to the game; play to see it");
});
