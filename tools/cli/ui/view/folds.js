// Which boxes are folded. A fold of the user's stands open for as long as the agent runs inside it.

import { emit, frame, select, store } from "../store.js";

/** The keys of the boxes that are running, less those that the user has folded since they began. @type {Set<string>} */
let visited = new Set();
/** The keys of all the running boxes, to tell when the agent has moved. */
let whereabouts = "";

/** @param {number} index */
export const isFolded = (index) =>
  store.folded.has(store.keys[index]) && !visited.has(store.keys[index]);

/** Opens the folds that the agent has gone into and closes those that it has left. It says whether there were any. */
export function followIntoFolds() {
  const running = new Set(frame()?.stack);
  const keys = store.keys.filter((_, index) => running.has(store.program.items[index].node));
  if (keys.join("\n") === whereabouts) return false;
  const before = visited;
  [visited, whereabouts] = [new Set(keys), keys.join("\n")];
  return [...store.folded].some((key) => before.has(key) !== visited.has(key));
}

/** @param {number} index */
export function toggleFold(index) {
  if (!isFolded(index)) return fold([index]);
  store.folded.delete(store.keys[index]);
  emit("folds");
}

/** Leaves the tree open down to its first fork, so that the main branches are in view. */
export function foldAll() {
  const { items } = store.program;
  const fork = items.findIndex(({ children }) => children.length > 1);
  if (fork < 0) return;
  store.folded.clear();
  // Items are listed parents first, so those up to the first fork are the trunk.
  fold([...items.keys()].slice(fork + 1));
}

export function unfoldAll() {
  store.folded.clear();
  emit("folds");
}

/** @param {number[]} indices */
function fold(indices) {
  const { items } = store.program;
  for (const index of indices.filter((index) => items[index].children.length)) {
    store.folded.add(store.keys[index]);
    visited.delete(store.keys[index]);
  }
  // Keys must not act on a box that cannot be seen, so the selection moves to the one that hides it.
  let shown = store.selected;
  for (let above = shown; above !== null; above = items[above].parent) {
    if (isFolded(above)) shown = above;
  }
  emit("folds");
  if (shown !== store.selected) select(shown);
}
