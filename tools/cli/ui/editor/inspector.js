// Shows the panel of the selected node or declaration, and keeps it until the user picks another.

import { part } from "../dom.js";
import { on, select } from "../store.js";
import { DeclarationPanel } from "./declaration-panel.js";
import { holdsTypedText, selectedId } from "./edit.js";
import { NodePanel } from "./node-panel.js";

const inspector = part("inspector");

/** @type {NodePanel | DeclarationPanel | undefined} */
let panel;

/** @param {NodePanel | DeclarationPanel | undefined} next */
function open(next) {
  panel = next;
  inspector.replaceChildren(...(next ? [next.element] : []));
  next?.refresh();
}

/** That of the selected node. */
export const nodePanel = () => (panel instanceof NodePanel ? panel : undefined);

/** @param {string} name */
export function inspectDeclaration(name) {
  select(null);
  open(new DeclarationPanel(name));
}

/** A panel outlives its subject for as long as it holds the user's text. */
function refresh() {
  if (panel?.isOrphan() && !holdsTypedText(inspector)) open(undefined);
  panel?.refresh();
}

on(["selection"], () => {
  const id = selectedId();
  if (id === undefined) open(undefined);
  else if (id !== nodePanel()?.id) open(new NodePanel(id));
});
on(["version"], refresh);
inspector.addEventListener("keydown", ({ key }) => key === "Escape" && setTimeout(refresh));
