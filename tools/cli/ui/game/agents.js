// Which agent is watched, and where its ticks come from.

import { command } from "../api.js";
import { counted, part } from "../dom.js";
import { on, store } from "../store.js";

const agents = /** @type {HTMLSelectElement} */ (part("agents"));

agents.onchange = () => command(store.game ? "follow" : "watch", { agent: agents.selectedIndex });

on(["version", "host"], () => {
  const { game, sandbox, version } = store;
  const live = !game?.isConnected
    ? "the game has gone"
    : game.agents.length
      ? "live"
      : "waiting for the game to tick";
  const played = sandbox?.ticksInScript
    ? `scenario: ${counted(sandbox.ticksInScript, "tick")} to go`
    : "no game";
  part("mode").textContent = game ? live : sandbox || version.editing ? played : "recording";
  const { agents: names = [], following = null } = game ?? sandbox ?? {};
  agents.hidden = !names.length;
  // A game's list only grows, but a scenario may have been edited before a restart.
  const firstStale = [...agents.options].findIndex(({ value }, index) => value !== names[index]);
  if (firstStale >= 0) agents.length = firstStale;
  names.slice(agents.length).forEach((name) => agents.add(new Option(name, name)));
  agents.selectedIndex = following ?? -1;
});
