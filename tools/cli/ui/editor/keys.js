// The keys that edit, and the buttons that undo and redo.

import { part } from "../dom.js";
import { bindKeys } from "../keys.js";
import { store } from "../store.js";
import { paste } from "./clipboard.js";
import { COMMANDS } from "./commands.js";
import { edit, retrace } from "./edit.js";
import { nodePanel } from "./inspector.js";

/** Past the sibling before or after. @param {-1 | 1} direction */
const shift = (direction) => () =>
  edit((item) => {
    const [{ items }, index] = [store.program, store.keys.indexOf(item ?? "")];
    const siblings = items[items[index]?.parent ?? -1]?.children ?? [];
    const at = store.keys[siblings[siblings.indexOf(index) + direction]];
    return at ? { what: "move", item, at, place: direction < 0 ? "before" : "after" } : undefined;
  });

const keys = Object.fromEntries(
  COMMANDS.map(({ key, run }) => [
    key.toLowerCase().replace("+", " "),
    () => {
      const panel = nodePanel();
      if (panel && !panel.isOrphan() && store.version.editing) run(panel);
    },
  ]),
);
// A page may read the system's clipboard only in the event that this key causes.
delete keys["ctrl v"];
addEventListener("paste", ({ clipboardData }) => {
  if (document.activeElement === part("graph") && store.version.editing)
    paste(clipboardData?.getData("text/plain"));
});

const [undo, redo] = [() => retrace("undo"), () => retrace("redo")];
part("undo").onclick = undo;
part("redo").onclick = redo;

bindKeys({
  ...keys,
  backspace: keys.delete,
  "alt arrowup": shift(-1),
  "alt arrowdown": shift(1),
  "ctrl z": undo,
  "ctrl shift z": redo,
  "ctrl y": redo,
});
