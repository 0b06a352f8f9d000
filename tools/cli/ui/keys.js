// The keyboard, and which of the focused field, the page and the graph a key is for.

import { toggleBreakpoint, toggleOpen } from "./api.js";
import { part } from "./dom.js";
import { isComposing } from "./field.js";
import { foldAll, toggleFold, unfoldAll } from "./view/folds.js";
import { fitAll, neighbour } from "./view/graph.js";
import { select, store } from "./store.js";
import { go, pause, step, togglePlay } from "./run/timeline.js";

const TEXT_FIELDS = "textarea, input:not([type=range], [type=checkbox], [type=radio])";
const graph = part("graph");

/** @param {(item: number) => unknown} act */
export const withSelected = (act) => () => store.selected !== null && act(store.selected);

/** @param {-1 | 1} direction */
const walk = (direction) => () => {
  select(neighbour(direction) ?? store.selected);
  graph.focus();
};

/** @type {Record<string, () => unknown>} */
const KEYS = {
  " ": togglePlay,
  arrowright: () => (pause(), step()),
  arrowleft: () => (pause(), go(store.cursor - 1)),
  arrowup: walk(-1),
  arrowdown: walk(1),
  escape: () => select(null),
  "/": () => part("search").focus(),
  f: () => fitAll(),
  b: withSelected((item) => toggleBreakpoint(store.keys[item])),
  ".": withSelected(toggleFold),
  "-": foldAll,
  "+": unfoldAll,
  "=": unfoldAll,
  o: withSelected(toggleOpen),
};

/** These act anywhere outside a field. Any other key may change the file, so it needs the graph to have the focus. */
const PAGE_KEYS = new Set([...Object.keys(KEYS), "ctrl z", "ctrl shift z", "ctrl y"]);

/** Adds keys, which act only while the graph has the focus, but for undo and redo. @param {typeof KEYS} keys */
export const bindKeys = (keys) => Object.assign(KEYS, keys);

/**
 * The user went into a field, and has not since clicked or pressed Esc. Keys are then meant for a
 * field, even if Tab or a redraw has taken the focus from it.
 */
let isTyping = false;
/** The focus is where a click left it, and not where Tab did. */
let isFocusFromClick = false;

/** @param {EventTarget | null} target @param {string} selector */
const is = (target, selector) => target instanceof Element && target.matches(selector);

/** Such as "ctrl shift z". @param {KeyboardEvent} event */
function nameOf({ key, ctrlKey, metaKey, shiftKey, altKey }) {
  const isControl = ctrlKey || metaKey;
  return [isControl && "ctrl", isControl && shiftKey && "shift", altKey && "alt", key.toLowerCase()]
    .filter(Boolean)
    .join(" ");
}

/** Whether the focused control has a use of its own for a key. @param {KeyboardEvent} event */
function isForControl({ key, target }) {
  if (is(target, "dialog, dialog *")) return true;
  if (key !== " ") return key.startsWith("Arrow") && is(target, "[type=range], [type=radio]");
  return !isFocusFromClick && is(target, "button, summary, [type=checkbox], [type=radio]");
}

addEventListener(
  "pointerdown",
  ({ target }) => ([isTyping, isFocusFromClick] = [is(target, TEXT_FIELDS), true]),
  { capture: true },
);
addEventListener("focusin", ({ target }) => {
  if (is(target, TEXT_FIELDS)) isTyping = true;
  else if (target === graph) isTyping = false;
  // The buttons of a box come and go as the graph is drawn, and would take the focus with them.
  else if (is(target, "#boxes *")) graph.focus();
});
addEventListener("input", ({ target }) => (isTyping ||= is(target, TEXT_FIELDS)));

addEventListener("keydown", (event) => {
  const { target, key } = event;
  if (isComposing(event) || event.defaultPrevented) return;
  if (key === "Tab") isFocusFromClick = false;
  // A list that was used with the mouse keeps the focus, and these would change its choice.
  const isStepping = isFocusFromClick && ["ArrowLeft", "ArrowRight"].includes(key);
  if (isTyping || is(target, TEXT_FIELDS) || (is(target, "select") && !isStepping)) {
    if (key !== "Escape") return;
    if (target instanceof HTMLElement) target.blur();
    isTyping = false;
    return;
  }
  const name = nameOf(event);
  if (!KEYS[name] || isForControl(event) || !(PAGE_KEYS.has(name) || target === graph)) return;
  event.preventDefault();
  KEYS[name]();
});
