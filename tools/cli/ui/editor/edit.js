// Sends edits to the server.

import { command } from "../api.js";
import { lock, part } from "../dom.js";
import { select, store } from "../store.js";

/** Edits the program, and selects the first box that is new. @param {object} edit */
export async function edit(edit) {
  const before = new Set(store.keys);
  // What is shown is out of date until the answer comes.
  lock("inspector");
  part("boxes").inert = part("palette").inert = true;
  const result = await command("edit", { edit });
  part("boxes").inert = part("palette").inert = false;
  const added = store.keys.findIndex((key) => !before.has(key));
  select(result !== undefined && added >= 0 ? added : store.selected);
  return result !== undefined;
}
