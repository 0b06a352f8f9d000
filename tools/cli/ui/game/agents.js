// Which agent of a scenario is watched, and where the page's ticks come from.

import { command } from "../api.js";
import { counted, part } from "../dom.js";
import { on, store } from "../store.js";
import "./picker.js";
import "./states.js";

const agents = /** @type {HTMLSelectElement} */ (part("agents"));

agents.onchange = () => command("watch", { agent: agents.selectedIndex });

on(["version", "host"], () => {
  const { game, sandbox, version } = store;
  if (game) return;
  const idle = sandbox?.misfit ? "the scenario does not fit" : "no game";
  const played = sandbox?.ticksInScript
    ? `scenario: ${counted(sandbox.ticksInScript, "tick")} to go`
    : idle;
  part("mode").textContent = sandbox || version.editing ? played : "recording";
  const { agents: names = [], following = -1 } = sandbox ?? {};
  agents.hidden = !names.length;
  // A scenario may have been edited before a restart.
  const firstStale = [...agents.options].findIndex(({ value }, index) => value !== names[index]);
  if (firstStale >= 0) agents.length = firstStale;
  names.slice(agents.length).forEach((name) => agents.add(new Option(name, name)));
  agents.selectedIndex = following;
});
