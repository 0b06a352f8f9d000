// The nodes that can be added.

/** @import { Entry } from "./types.js" */
import { edit } from "./edit.js";
import { make, part, toast } from "../dom.js";
import { drag } from "./drag.js";
import { targetAt } from "../view/graph.js";
import { on, store } from "../store.js";

/** Each with the sort of box that its nodes have. */
const GROUPS = {
  actions: "action",
  conditions: "condition",
  trees: "tree",
  composites: "composite",
  decorators: "decorator",
  leaves: "leaf",
  library: "tree",
};

/** @param {Entry} entry @param {string} sort */
function chip({ name, about, lack }, sort) {
  const add = { what: "add", entry: name };
  const addAtSelection = () =>
    edit((at) => {
      const item = store.program.items[store.keys.indexOf(at ?? "")];
      if (!item) return void toast("drag it onto the tree, or select a node first", "note");
      return { ...add, at, place: item.children.length ? "inside" : "after" };
    });
  return make(
    "button",
    {
      className: `chip ${sort}${lack ? " lacking" : ""}`,
      title: (lack ? `It needs ${lack}.` : about).replaceAll("`", ""),
      onpointerdown: (event) => drag(event, name, targetAt, add, addAtSelection),
      // By the keyboard.
      onclick: (event) => event.detail === 0 && addAtSelection(),
    },
    name,
  );
}

/** What the chips were last made from. They are kept otherwise, and so is the focus among them. */
let shown = "";

on(["version"], () => {
  const entries = store.version.editing?.palette ?? [];
  if (shown === (shown = JSON.stringify(entries))) return;
  const groups = Object.entries(GROUPS).flatMap(([group, sort]) => {
    const chips = entries
      .filter((entry) => entry.group === group)
      .map((entry) => chip(entry, sort));
    return chips.length
      ? [make("h2", {}, group), make("div", { className: "chips" }, ...chips)]
      : [];
  });
  part("palette").replaceChildren(...groups);
});
