// Lists what the program declares, and lets the user choose which of its trees is shown.

import { attempt } from "../api.js";
import { control, make, part, toast } from "../dom.js";
import { on, store } from "../store.js";
import { inOrder } from "./edit.js";
import { inspectDeclaration } from "./inspector.js";
import { offer } from "./rows.js";

const HEADINGS = {
  tree: "Trees",
  var: "Variables",
  action: "Actions",
  condition: "Conditions",
  query: "Queries",
  event: "Events",
  enum: "Enums",
  const: "Constants",
  slot: "Slots",
};

const trees = control("trees");
/** What the list was last made from. It is kept otherwise, and so is the focus in it. */
let listed = "";

function listDeclarations() {
  const all = store.version.editing?.declarations ?? [];
  const rows = all.map(({ name, keyword, text }) => {
    const head = keyword === "tree" ? text.split("{")[0] : text;
    return { name, keyword, label: head.slice(head.indexOf(keyword) + keyword.length).trim() };
  });
  if (listed === (listed = JSON.stringify(rows))) return;
  const groups = Object.entries(HEADINGS).flatMap(([keyword, heading]) => {
    const buttons = rows
      .filter((row) => row.keyword === keyword)
      .map(({ name, label }) =>
        make("button", { title: label, onclick: () => inspectDeclaration(name) }, label),
      );
    return buttons.length ? [make("h2", {}, heading), ...buttons] : [];
  });
  part("declared").replaceChildren(...groups);
}

function showTrees() {
  const { editing } = store.version;
  offer(trees, editing?.trees ?? []);
  Object.assign(trees, { value: editing?.tree ?? "", hidden: trees.children.length < 2 });
}

trees.onchange = async () => {
  const [name, hasTicks] = [trees.value, Boolean(store.frames.at(-1)?.tick)];
  const { refusal } = await inOrder(() => attempt("choose_tree", { name }));
  if (refusal) toast(refusal);
  else if (hasTicks) toast(`restarted at \`${name}\`, from the start of the scenario`, "note");
  showTrees();
};

on(["version"], () => {
  part("declared-tab").hidden = !store.version.editing;
  listDeclarations();
  showTrees();
});
