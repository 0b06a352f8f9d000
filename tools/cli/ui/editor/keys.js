// The keys that edit.

import { command } from "../api.js";
import { bindKeys, withSelected } from "../keys.js";
import { isEditable, store } from "../store.js";
import { edit } from "./edit.js";

/** Past the sibling before or after. @param {-1 | 1} direction */
const shift = (direction) =>
  withSelected((item) => {
    const siblings = store.program.items[store.program.items[item].parent ?? -1]?.children ?? [];
    const at = siblings[siblings.indexOf(item) + direction];
    if (at !== undefined)
      edit({ what: "move", item, at, place: direction < 0 ? "before" : "after" });
  });

const remove = withSelected((item) => isEditable() && edit({ what: "delete", item }));

bindKeys({
  "alt arrowup": shift(-1),
  "alt arrowdown": shift(1),
  delete: remove,
  backspace: remove,
  "ctrl z": () => command("undo"),
  "ctrl shift z": () => command("redo"),
  "ctrl y": () => command("redo"),
});
