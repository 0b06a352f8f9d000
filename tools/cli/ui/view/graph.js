// Draws the tree. Only the boxes in view have elements.

/** @import { Box } from "./layout.js" */
/** @import { Target } from "../editor/types.js" */
/** @import { Item } from "../types.js" */
import { toggleBreakpoint, toggleOpen } from "../api.js";
import { make, part } from "../dom.js";
import { dragBox } from "../editor/drag.js";
import { foldAll, followIntoFolds, isFolded, toggleFold, unfoldAll } from "./folds.js";
import { HEIGHT, edge, layOut } from "./layout.js";
import { states } from "../run/states.js";
import { on, runningLeaf, select, store } from "../store.js";
import { fit, panTo, reveal, toGraph, view, visible, watchViewport } from "./viewport.js";

/** @type {Map<number, Box>} */
let boxes = new Map();
/** @type {Map<number, HTMLElement>} */
const elements = new Map();
/** @type {ReturnType<typeof states>} */
let current = states();
/** The elements show an earlier state than the store has. */
let isStale = true;
let isScheduled = false;
let fittedTitle = "";
let followed = -1;
/** @type {number | null} */
let clickedFold = null;

const ruler = /** @type {CanvasRenderingContext2D} */ (make("canvas").getContext("2d"));
ruler.font = `13px ${getComputedStyle(document.body).getPropertyValue("--mono")}`;

/** There is room for the state on the left, and for the buttons on the right. @param {Item} item */
const widthOf = (item) =>
  Math.ceil(ruler.measureText(item.label).width) +
  (item.children.length ? 58 : 42) +
  (item.isOpen === null && !slotOf(item) ? 0 : 22);

/** @param {Item & { slot?: string | null }} item */
const slotOf = (item) => item.slot;

/** The box before or after the selected one, of those that are not folded away. @param {-1 | 1} direction */
export function neighbour(direction) {
  const shown = [...boxes.keys()];
  return shown[shown.indexOf(store.selected ?? -1) + direction];
}

/** @param {number} [least] */
export function fitAll(least) {
  const all = [...boxes.values()];
  const [width, height] = [
    all.reduce((most, box) => Math.max(most, box.reach), 1),
    all.reduce((most, box) => Math.max(most, box.y), 1),
  ];
  fit(width, height, boxes.get(0)?.y ?? 0, least);
}

/** The box whose fold was clicked, or else the selected one or the root, stays where it is on the screen. */
function arrange() {
  const anchor = clickedFold ?? store.selected ?? 0;
  clickedFold = null;
  const before = boxes.get(anchor);
  boxes = layOut(store.program.items, isFolded, widthOf);
  view.y += ((before?.y ?? 0) - (boxes.get(anchor)?.y ?? before?.y ?? 0)) * view.zoom;
  elements.clear();
  part("boxes").replaceChildren();
  const title = boxes.size ? `${store.version.title} ${store.keys[0]}` : fittedTitle;
  if (title !== fittedTitle) fitAll(0.75);
  fittedTitle = title;
  refresh();
}

function refresh() {
  isStale = true;
  schedule();
}

function schedule() {
  if (!isScheduled) requestAnimationFrame(draw);
  isScheduled = true;
}

function draw() {
  isScheduled = false;
  if (isStale) current = states();
  part("canvas").style.transform = `translate(${view.x}px, ${view.y}px) scale(${view.zoom})`;
  part("canvas").classList.toggle("far", view.zoom < 0.3);

  const { left, top, right, bottom } = visible();
  let [all, live] = ["", ""];
  for (const box of boxes.values()) {
    const parent = boxes.get(store.program.items[box.index].parent ?? -1);
    if (parent && Math.max(box.y, parent.y) > top && Math.min(box.y, parent.y) < bottom) {
      if (["running", "holding"].includes(current[box.index].state)) live += edge(parent, box);
      else all += edge(parent, box);
    }
    const element = elements.get(box.index);
    if (
      box.x > right ||
      box.x + box.width < left ||
      box.y - HEIGHT > bottom ||
      box.y + HEIGHT < top
    ) {
      element?.remove();
      elements.delete(box.index);
    } else if (!element || isStale) paint(element ?? create(box), box.index);
  }
  part("all-edges").setAttribute("d", all);
  part("live-edges").setAttribute("d", live);
  isStale = false;
}

/** @param {Box} box */
function create({ index, x, y, width }) {
  const item = store.program.items[index];
  const element = make(
    "div",
    { className: `box ${item.sort}`, role: "treeitem" },
    make("button", {
      className: "mark",
      tabIndex: -1,
      title: "Breakpoint",
      onclick: () => toggleBreakpoint(store.keys[index]),
    }),
    make("span", { className: "label" }, item.label),
  );
  if (item.isOpen !== null) {
    const title = `${item.isOpen ? "Hide" : "Show"} the inside`;
    const onclick = () => (select(index), toggleOpen(index));
    element.append(
      make("button", { className: "open", tabIndex: -1, title, onclick }, item.isOpen ? "«" : "»"),
    );
  }
  const slot = slotOf(item);
  if (slot) {
    const title = "Show the attached agent";
    const onclick = () => document.dispatchEvent(new CustomEvent("enter-slot", { detail: slot }));
    element.append(make("button", { className: "open", tabIndex: -1, title, onclick }, "»"));
  }
  if (item.children.length) {
    element.ariaExpanded = String(!isFolded(index));
    const fold = () => toggleFold((clickedFold = index));
    element.append(
      make(
        "button",
        {
          className: "fold",
          tabIndex: -1,
          title: isFolded(index) ? "Unfold" : "Fold",
          onclick: fold,
        },
        isFolded(index) ? "+" : "−",
      ),
    );
  }
  Object.assign(element.style, { left: `${x}px`, top: `${y - HEIGHT / 2}px`, width: `${width}px` });
  element.onpointerdown = (event) => {
    if (!(event.target instanceof HTMLButtonElement)) dragBox(event, index, targetAt);
  };
  elements.set(index, element);
  return part("boxes").appendChild(element);
}

/** @param {HTMLElement} element @param {number} index */
function paint(element, index) {
  const { state, isOld, left, heat, note } = current[index];
  element.style.setProperty("--heat", String(heat ?? 0));
  element.title = note ?? "";
  Object.assign(element.dataset, { state, left: left ?? "" });
  element.ariaLabel = `${store.program.items[index].label}, ${state}`;
  element.ariaSelected = String(index === store.selected);
  element.classList.toggle("old", isOld);
  element.classList.toggle("match", store.matches.has(index));
  element.classList.toggle("breaks", store.breakpoints.has(store.keys[index]));
}

/**
 * Where a node would go if it were dropped here, which is also shown.
 * @param {PointerEvent} point
 * @param {number} [moved] The box that is being moved, if it is not a new one.
 * @returns {Target | undefined}
 */
export function targetAt(point, moved) {
  const [{ x, y }, { items }] = [toGraph(point), store.program];
  const near = [...elements.keys()]
    .flatMap((index) => boxes.get(index) ?? [])
    .filter(
      (box) => x > box.x - 12 && x < box.x + box.width + 12 && Math.abs(y - box.y) < HEIGHT * 0.8,
    );
  const box = near.sort((a, b) => Math.abs(y - a.y) - Math.abs(y - b.y))[0];
  if (!box) return;
  for (
    let above = /** @type {number | null} */ (box.index);
    above !== null;
    above = items[above].parent
  ) {
    if (above === moved) return;
  }

  const { children, isFixed, isLibrary, sort } = items[box.index];
  // Of the library's nodes, only a call of a block leads back to the program's text.
  if (isLibrary && sort !== "tree") return;
  const isInside = children.length > 0 && (isFixed || Math.abs(y - box.y) < HEIGHT / 4);
  if (isFixed && !isInside) return;
  const place = isInside ? "inside" : y < box.y ? "before" : "after";
  const top =
    box.y + { inside: -HEIGHT / 2, before: -HEIGHT / 2 - 4, after: HEIGHT / 2 + 1 }[place];
  Object.assign(part("drop"), { className: place, hidden: false });
  Object.assign(part("drop").style, {
    left: `${box.x}px`,
    top: `${top}px`,
    width: `${box.width}px`,
  });
  return { at: box.index, place };
}

watchViewport(schedule, () => select(null));
part("fit").onclick = () => fitAll();
part("fold-all").onclick = foldAll;
part("unfold-all").onclick = unfoldAll;
on(["version"], followIntoFolds);
on(["version", "folds"], arrange);
on(["cursor", "marks"], refresh);
// The view goes along with the agent, unless the user has picked something to look at.
on(["cursor"], () => {
  if (followIntoFolds()) arrange();
  const [leaf, before] = [runningLeaf(), followed];
  const box = boxes.get((followed = leaf));
  if (box && leaf !== before && store.selected === null) panTo(box);
});
on(["selection"], () => {
  const box = boxes.get(store.selected ?? -1);
  if (box) reveal(box);
  refresh();
});
