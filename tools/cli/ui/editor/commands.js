// What can be done to the selected node, by a button or by a key.

/** @import { Item } from "../types.js" */
/** @import { NodePanel } from "./node-panel.js" */
/** @import { Form } from "./types.js" */
import { copy, cut, paste } from "./clipboard.js";
import { edit } from "./edit.js";

/**
 * @typedef {object} Command
 * @property {string} label
 * @property {string} key As the user reads it, such as `Ctrl+D`.
 * @property {(item: Item, form: Form) => boolean} isFor Whether its button is shown.
 * @property {(panel: NodePanel) => unknown} run
 */

/** @param {string} what @param {object} [more] */
const editing = (what, more) => () => edit((item) => (item ? { what, item, ...more } : undefined));

/** @param {Item} item */
const canMove = (item) => !item.isFixed;

/** @type {Command[]} */
export const COMMANDS = [
  { label: "Unwrap", key: "U", isFor: (_, form) => form.can_unwrap, run: editing("unwrap") },
  { label: "Add else", key: "E", isFor: (_, form) => form.can_add_else, run: editing("else") },
  {
    label: "Add else if",
    key: "I",
    isFor: (_, form) => form.can_add_else_if,
    run: editing("else", { has_condition: true }),
  },
  { label: "Extract", key: "T", isFor: canMove, run: (panel) => panel.prompt("extract") },
  {
    label: "Rename",
    key: "F2",
    isFor: (_, form) => form.name !== null,
    run: (panel) => panel.prompt("rename"),
  },
  { label: "Duplicate", key: "Ctrl+D", isFor: canMove, run: editing("duplicate") },
  { label: "Cut", key: "Ctrl+X", isFor: canMove, run: cut },
  { label: "Copy", key: "Ctrl+C", isFor: canMove, run: copy },
  { label: "Paste", key: "Ctrl+V", isFor: () => true, run: () => paste() },
  { label: "Delete", key: "Delete", isFor: (item) => item.parent !== null, run: editing("delete") },
];
