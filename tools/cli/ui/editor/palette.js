// The nodes that can be added, and adding a variable.

/** @import { Entry, Target } from "./types.js" */
import { edit } from "./edit.js";
import { control, make, part, toast } from "../dom.js";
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
const TYPES = ["bool", "int", "float", "duration", "string", "vec3", "handle"];

/** @param {Entry} entry @param {string} sort */
function chip({ name, about, lack }, sort) {
  /** @param {Target} target */
  const add = (target) => edit({ what: "add", entry: name, ...target });
  const addAtSelection = () => {
    if (store.selected === null)
      return toast("drag it onto the tree, or select a node first", "note");
    add({
      at: store.selected,
      place: store.program.items[store.selected].children.length ? "inside" : "after",
    });
  };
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

on(["version"], () => {
  const entries = store.version.editing?.palette ?? [];
  const groups = Object.entries(GROUPS).flatMap(([group, sort]) => {
    const chips = entries
      .filter((entry) => entry.group === group)
      .map((entry) => chip(entry, sort));
    return chips.length
      ? [make("h2", {}, group), make("div", { className: "chips" }, ...chips)]
      : [];
  });
  part("palette").replaceChildren(...groups);
  const types = [...TYPES, ...store.program.enums];
  part("declare-type").replaceChildren(
    ...[...types, ...types.map((type) => `${type}?`), "event"].map((type) => new Option(type)),
  );
});

part("declare").onsubmit = async (event) => {
  event.preventDefault();
  const name = control("declare-name").value;
  const [ty, shared] = [control("declare-type").value, control("declare-shared").checked];
  if (!(await edit({ what: "declare", name, ty, shared }))) return;
  control("declare-name").value = "";
  toast(`added \`${name}\``, "note");
};
