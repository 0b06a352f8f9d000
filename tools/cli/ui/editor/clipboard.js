// Copies and pastes nodes as their text, so they can go to and from any other editor.

import { attempt } from "../api.js";
import { toast } from "../dom.js";
import { store } from "../store.js";
import { edit } from "./edit.js";

/** What the page copied last, and whether the browser has let it onto the system's clipboard. */
let own = { text: "", isOnSystem: true };

/** Says whether it could. @param {string | undefined} item */
async function take(item) {
  if (!item) return false;
  const { result, refusal } = await attempt("copy", { item });
  if (refusal) return (toast(refusal), false);
  own = { text: String(result), isOnSystem: false };
  const copied = own;
  navigator.clipboard.writeText(copied.text).then(
    () => (copied.isOnSystem = true),
    // The page's own copy then serves.
    () => {},
  );
  return true;
}

/** Counts the copies that have been asked for and are not yet made. */
let unmade = 0;

/** @param {(item: string | undefined) => object | undefined} then Makes the edit that follows, if any. */
function copyAnd(then) {
  unmade++;
  return edit(async (item) => {
    const isTaken = await take(item);
    unmade--;
    return isTaken ? then(item) : undefined;
  });
}

export const copy = () => copyAnd(() => void toast("copied", "note"));

export const cut = () => copyAnd((item) => ({ what: "delete", item }));

/** Pastes after the selected node, or into one that can have no sibling. @param {string} [offered] What the system's clipboard holds. */
export function paste(offered) {
  const isOwn = unmade > 0 || !own.isOnSystem || offered === undefined;
  return edit((at) => {
    const [item, text] = [
      store.program.items[store.keys.indexOf(at ?? "")],
      isOwn ? own.text : offered,
    ];
    if (!item) return void toast("select a node to paste after", "note");
    if (!text) return void toast("copy a node first, or press Ctrl+V to paste text", "note");
    return {
      what: "paste",
      text,
      at,
      place: item.isFixed && item.children.length ? "inside" : "after",
    };
  });
}
